-- Reports to a user's `progress` function. It is only ever called from Lua, so it may yield.
local check = require "pacile.support.check"

---What a `progress` function is told. The function may yield, or return false to cancel with an error.
---@class pacile.Progress
---@field stage string what is being done, in a few words
---@field done integer how much of it is done
---@field total? integer how much there is, when that is known

---Return false to cancel the work, which then raises an error that ends in "cancelled".
---@alias pacile.ProgressFunction fun(progress: pacile.Progress): boolean?

---@param callback? pacile.ProgressFunction
---@param stage string
---@param done integer
---@param total? integer
return function(callback, stage, done, total)
  if callback and callback { stage = stage, done = done, total = total } == false then
    check.fail("%s: cancelled", stage)
  end
end
