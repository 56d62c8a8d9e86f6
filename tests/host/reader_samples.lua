-- Calls of the readers' C functions that the tour leaves out.
local core = require "pacile.core"
local pacile = require "pacile"

return function()
  core.read.word("'a b' c\n", 1)
  core.read.date("2024-01-31T09:30+01:00")
  core.read.place(core.matrix.zeros(2, 1), 2, core.matrix.new { { 1 }, { 2 } })
  core.read.decoder("GBK"):close()
  assert(pacile.data.parse('at\tt\n2024-01-31\t"\214\208" a\nat\tt\n', { dates = "at", text = "t", encoding = "GBK" }))
  assert(pacile.data.parse("id,word,tag\n1,a,X\n1,b,Y\n2,c,X\n", { sequence = "id", target = "tag" }))
end
