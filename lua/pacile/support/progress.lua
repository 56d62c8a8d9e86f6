-- Reports to a user's `progress` function. It is only ever called from Lua, so it may yield.
local check = require "pacile.support.check"

---@class pacile.Progress
---@field stage string what is being done, in a few words
---@field done integer
---@field total? integer when it is known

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
