-- A step or a scorer with a runtime module of its own, which takes the features, the raw row and a table to keep.
return function(operation)
  local apply = operation.apply
  return function(x, kept, raw_x, raw)
    if raw_x == raw.x then
      return apply(x, raw, kept)
    end
    local anew = {}
    for name, input in pairs(raw) do
      anew[name] = input
    end
    anew.x = raw_x
    return apply(x, anew, kept)
  end
end
