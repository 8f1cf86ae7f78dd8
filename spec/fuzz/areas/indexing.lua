return {
  ["array:__index"] = "position",
  ["array:__newindex"] = "position value",
  ["array:slice"] = "cut ?cut",
  ["array:filter"] = "mask ?axis",
  ["array:nonzero"] = "",
  ["array:take array:take_along_axis"] = "indices ?axis",
  ["array:put array:add_at array:min_at array:max_at"] = "indices operand ?axis",
}
