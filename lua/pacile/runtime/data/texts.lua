-- Takes the texts out of a row, in an exported model.
local fail = require "pacile.runtime.fail"

return function(data)
  local names = data.names
  return function(row)
    if type(row) == "string" and #names == 1 then
      return { row }, {}
    elseif type(row) ~= "table" or type(next(row)) == "number" then
      fail.with("the row must be %sa table by column name, not %s", #names == 1 and "a string or " or "",
        type(row) == "table" and "a list" or fail.show(row))
    end
    local texts, rest = {}, {}
    for name, value in next, row do
      rest[name] = value
    end
    for index, name in ipairs(names) do
      texts[index], rest[name] = rest[name] or "", nil
      if type(texts[index]) ~= "string" then
        fail.with("the text %s must be a string, not %s", fail.show(name), fail.show(texts[index]))
      end
    end
    return texts, rest
  end
end
