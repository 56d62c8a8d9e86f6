-- The bounds. Each is built from what must be fixed before the data, and called with what the data gave.
local check = require "pacile.support.check"
local core = require "pacile.core"

return check.merge(core.bound) --[[@as pacile.core.bound]]
