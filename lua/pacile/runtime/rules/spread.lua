-- The height of a broken line of spread.lua. Exported models use it too.
return function(line, predicted)
  local at, size = line.at, line.size
  for knot = 1, #at do
    if predicted < at[knot] then
      return knot == 1 and size[1]
        or size[knot - 1] + (size[knot] - size[knot - 1]) * (predicted - at[knot - 1]) / (at[knot] - at[knot - 1])
    end
  end
  return size[#at]
end
