local AXIS = "?{axis=some_axes keep=flag}"

return {
  ["array:sum array:prod array:mean array:var array:std array:any array:all"] = AXIS,
  ["array:min array:max array:argmin array:argmax"] = AXIS,
  ["array:cumsum array:sort array:argsort"] = "?axis",
  ["array:reduce array:scan"] = "expression number ?axis",
  ["array:histogram"] = "few few number",
}
