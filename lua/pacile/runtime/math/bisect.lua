-- In an exported model: the first place from `first` to `last` whose edge is not below the value, or else last + 1.
local floor = math.floor

return function(edges, first, last, value)
  while first <= last do
    local middle = floor((first + last) / 2)
    if edges[middle] < value then
      first = middle + 1
    else
      last = middle - 1
    end
  end
  return first
end
