-- Picks the backend for /?amount=250&age=12&country=fr, with the C module in HAProxy's Lua 5.3.
local pacile = require "pacile"

-- HAProxy forks its workers and has threads of its own.
pacile.set_threads(1)
local model = assert(pacile.load("orders.json"))

core.register_fetches("verdict", function(txn)
  local row = {}
  for _, name in ipairs { "amount", "age", "country" } do
    local value = txn.f:url_param(name)
    row[name] = value and txn.c:url_dec(value)
  end
  local is_readable, verdict = pcall(model.answer, model, row)
  return is_readable and verdict or "unreadable"
end)
