return {
  ["array:__index"] = "position",
  ["array:__newindex"] = "position value",
  ["array:slice"] = "cut ?cut",
  ["array:filter"] = "mask",
  ["array:take"] = "indices",
  ["array:put array:add_at"] = "indices operand",
}
