-- The scores are the quantities.
return function()
  return function(g)
    return #g == 1 and g[1] or g
  end
end
