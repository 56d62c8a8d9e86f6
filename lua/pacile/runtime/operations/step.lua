-- A step or a scorer with a runtime module of its own, which takes the features and the raw row.
return function(operation)
  local apply = operation.apply
  return function(x, _, raw_x, raw)
    if raw_x == raw.x then
      return apply(x, raw)
    end
    local anew = {}
    for name, input in pairs(raw) do
      anew[name] = input
    end
    anew.x = raw_x
    return apply(x, anew)
  end
end
