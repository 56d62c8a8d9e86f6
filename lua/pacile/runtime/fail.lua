-- The errors of an exported model.
local fail = {}

---@param format string
---@param ... any
function fail.with(format, ...)
  error(format:format(...), 0)
end

---As `check.show`, in any locale.
---@param value any
---@return string
function fail.show(value)
  local kind = type(value)
  if kind == "number" then
    local digits = 15
    while digits < 17 and tonumber(("%." .. digits .. "g"):format(value)) ~= value do
      digits = digits + 1
    end
    return (("%." .. digits .. "g"):format(value):gsub("[^-+0-9a-z]+", "."))
  elseif kind == "string" then
    return '"' .. (#value > 60 and value:sub(1, 57) .. "..." or value) .. '"'
  end
  return (kind == "nil" or kind == "boolean") and tostring(value) or "a " .. kind
end

return fail
