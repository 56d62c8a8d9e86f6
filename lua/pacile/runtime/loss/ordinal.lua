-- The lowest level with the least expected distance.
return function()
  return function(g)
    local best, above_best = 1, 0.0
    for level = 2, #g do
      above_best = above_best + (g[1] - 2 * g[level])
      if above_best < 0 then
        best, above_best = level, 0.0
      end
    end
    return best
  end
end
