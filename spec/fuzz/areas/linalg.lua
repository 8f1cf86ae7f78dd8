return {
  ["array:matmul"] = "turned",
}
