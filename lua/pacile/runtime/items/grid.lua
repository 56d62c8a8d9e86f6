-- The items of a row as a user gives them: a list, or for a matching a list of lists with an item for each pair.
local grid = {}

-- A matching takes time in the cube of its longer list.
grid.MOST_ITEMS, grid.LONGEST_LIST = 100000, 1000

---Whether a row's items are lists of items.
---@param row table
---@return boolean
function grid.is(row)
  local first = type(row[1]) == "table" and row[1][1]
  return type(first) == "table" or type(first) == "string"
end

---@param count integer
---@param most integer
---@param what string
---@param fail fun(format: string, ...: any)
function grid.check_count(count, most, what, fail)
  if count == 0 then
    fail("%s must be a list of one or more items", what)
  elseif count > most then
    fail("%s has %d items, and there can be at most %d", what, count, most)
  end
end

local function check_list(list, most, what, fail)
  local count = 0
  for _ in next, type(list) == "table" and list or {} do
    count = count + 1
  end
  grid.check_count(count > 0 and count == #list and count or 0, most, what, fail)
end

---@param row any
---@param has_pairs boolean
---@param what string
---@param fail fun(format: string, ...: any)
---@return any[] items
---@return integer[]? left each pair's member of the first list
---@return integer[]? right and of the second
function grid.items(row, has_pairs, what, fail)
  check_list(row, has_pairs and grid.LONGEST_LIST or grid.MOST_ITEMS, what, fail)
  if not has_pairs then
    return row
  elseif not grid.is(row) then
    fail("%s must have a list of pairs for each member of the first list", what)
  end
  local items, left, right = {}, {}, {}
  for first, own in ipairs(row) do
    check_list(own, grid.LONGEST_LIST, what .. "[" .. first .. "]", fail)
    if #own ~= #row[1] then
      fail("%s[%d] has %d pairs, but the first has %d", what, first, #own, #row[1])
    end
    grid.check_count(#row * #own, grid.MOST_ITEMS, what, fail)
    for second, item in ipairs(own) do
      local place = #items + 1
      items[place], left[place], right[place] = item, first, second
    end
  end
  return items, left, right
end

return grid
