local values = require "spec.fuzz.values"

values.right.indexing = values.one_of("xy", "ij")
values.right.shift = values.one_of(1, -2, 7, {1, -1})

return {
  ["array.empty"] = "dtype shape ?{context}",
  ["array.eye"] = "dtype count ?count ?{k=position context}",
  ["array.stack"] = "arrays ?axis",
  ["array:zeros_like array:ones_like array:empty_like"] = "?{type=dtype}",
  ["array:full_like"] = "value ?{type=dtype}",
  ["array:expand_dims array:unstack"] = "?axis",
  ["array:squeeze array:flip"] = "?{axis=some_axes}",
  ["array:moveaxis"] = "some_axes some_axes",
  ["array:broadcast_to array:tile"] = "shape",
  ["array:broadcast_arrays"] = "?array ?array",
  ["array:meshgrid"] = "?array ?{indexing}",
  ["array:tril array:triu"] = "?{k=position}",
  ["array:rep array:repeat"] = "indices ?axis",
  ["array:roll"] = "shift ?{axis=some_axes}",
  ["array:diff"] = "?{axis n=few prepend=operand append=operand}",
}
