-- A user's functions inside a model. A record { hook = name, call = function } is saved without its function,
-- which the user hands back on loading.
local check = require "pacile.support.check"

local hooks = {}

---The fields of such a record in a file, once `restore` has run.
hooks.saved = { hook = check.required(check.string), call = check.required(check.callback) }

---Gives each record in a file's content its function.
---@param content any
---@param given table<string, function> by name
---@return string? missing the name of a hook that was not given
function hooks.restore(content, given)
  if type(content) ~= "table" then
    return nil
  elseif type(content.hook) == "string" then
    content.call = given[content.hook]
    return not content.call and content.hook or nil
  end
  for _, part in next, content do
    local missing = type(part) == "table" and hooks.restore(part, given)
    if missing then
      return missing
    end
  end
end

return hooks
