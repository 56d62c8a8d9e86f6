-- Calls of the readers' C functions that the tour leaves out.
local core = require "pacile.core"
local pacile = require "pacile"

return function(open_file)
  core.read.word("'a b' c\n", 1)
  core.read.date("2024-01-31T09:30+01:00")
  local window, scanner = core.read.window(), core.read.scanner(",", "csv", 2, {}, string.len, error)
  local block = scanner:new_block(3)
  window:append("1,2\r\n3,4\n")
  window:read(open_file, 1)
  window:unify_line_ends(1)
  block:append(core.matrix.zeros(1, 2))
  scanner:scan(window, 1, 1, 2, true, block)
  block:select_rows { 1 }
  core.read.ties(core.matrix.zeros(2, 2), { 1 })
  core.read.nearest(core.matrix.zeros(2, 2), 1, core.matrix.range(1, 2))
  core.read.assemble({ block }, { { from = 1, to = 1, count = 2 } }, 2, false)
  core.read.decoder("GBK"):close()
  assert(pacile.data.parse(require("tests.support.gzip").stored "a,b\n1,2\n"))
  assert(pacile.data.parse('at\tt\n2024-01-31\t"\214\208" a\nat\tt\n', { dates = "at", text = "t", encoding = "GBK" }))
  assert(pacile.data.parse("id,word,tag\n1,a,X\n1,b,Y\n2,c,X\n", { sequence = "id", target = "tag" }))
  assert(pacile.data.parse('{"a":{"b":12345678901234567},"c":["x"],"y":"p"}\n{"y":null}\n', { target = "y" }))
end
