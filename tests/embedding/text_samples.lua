-- Calls each function that works on texts, on wide rows, or for the iterative solvers.
local core = require "pacile.core"
local messages = require "tests.support.messages"
local pacile = require "pacile"

return function()
  local data = messages.data(6)
  pacile.learner.auto({ terms = 20 }):fit(data):answer "Où est my parcel?"
  pacile.features.text({ terms = 9 }):fit(data.texts)(data.texts)
  pacile.learner.logistic({ lambda = 1 }):fit { x = { { 1 }, { 2 } }, y = { { 0 }, { 1 } } }
  core.text.character_kinds()
  core.text.fold(core.text.compose(core.text.compose_all({ "a", "E\u{301}" })[2] .. "\u{323}\255"))
  core.text.character(core.text.decompose(0xE9))
  local x = core.matrix.sparse({ { [2] = 1 }, { [2] = 3, [5] = -1 } }, 6)
  local pattern, values = core.solvers.pair_up(x:transpose(), core.matrix.identity(2), 1, { { 0, 0 } })
  core.solvers.descend("softmax", x, core.matrix.identity(2), pattern, values, { 2, 1 }, 1)
  core.solvers.scores(x, core.solvers.largest_pairs(pattern, values, 1))
  core.matrix.place_columns(x:select_columns(core.matrix.used_columns(x)), { 2, 5 }, 6)
end
