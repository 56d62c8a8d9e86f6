-- The public ways to make a matrix.
local matrix = require("pacile.core").matrix

return {
  new = matrix.new,
  zeros = matrix.zeros,
  identity = matrix.identity,
  sparse = matrix.sparse,
  unpack = matrix.unpack,
  stack = matrix.stack,
  join = matrix.join,
}
