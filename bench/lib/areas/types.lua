local ROWS = {
  {"half_axpy", "`a * x + y`", passes = 3, type = "half"},
  {"half_sum", "`m:sum(2)`", passes = 1, type = "half", width = 1024},
  {"to_half", "`x:astype \"half\"`", passes = 1.5},
  {"complex_axpy", "`a * z + w`", passes = 6},
  {"complex_divide", "`z / w`", passes = 6},
  {"complex_abs", "`z:abs()`", passes = 3},
  {"complex_angle", "`z:angle()`", passes = 3},
  {"complex_exp", "`z:exp()`", passes = 4},
  {"complex_log", "`z:log()`", passes = 4},
  {"complex_sqrt", "`z:sqrt()`", passes = 4},
  {"complex_sum", "`z:sum()`", passes = 2},
  {"complex_parts", "`z:conj():imag() + z:real()`", passes = 3},
  {"make_complex", "`array.complex(x, y)`", passes = 4},
  {"logaddexp", "`x:logaddexp(y)`", passes = 3},
  {"square_reciprocal", "`x:positive():square():reciprocal()`", passes = 2},
  {"named_bits", "`band`, `bor`, `bxor`, `bnot` and the shifts", passes = 3, type = "uint"},
  {"named_idiv", "`x:idiv(7)`", passes = 2, type = "uint"},
}

return {
  title = "Half and complex",
  add_rows = function(add, gpu)
    for _, n in ipairs{1 << 10, 1 << (gpu and 24 or 22)} do add({n = n}, ROWS) end
    add({n = 0}, {{"type_questions", "`result_type`, `can_cast`, `isdtype`, `finfo` and `iinfo`"}})
  end,
  targets = {
    {"gpu", "types", "cupy", faster = 1},
    {"cpu", "types@2^22", "numpy", faster = 1},
  },
}
