local values = require "spec.fuzz.values"

values.right.kind = values.either(values.right.dtype, values.one_of("numeric", "integral"))
values.right.typed = values.either(values.right.dtype, values.right.array)

return {
  ["array.result_type"] = "typed ?typed ?operand",
  ["array.can_cast"] = "typed dtype",
  ["array.isdtype"] = "typed kind",
  ["array.finfo array.iinfo"] = "typed",
  ["array:square array:reciprocal array:positive"] = "",
}
