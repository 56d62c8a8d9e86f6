-- An exported model's probabilities, in order and by name.
local function named(chances, names)
  for place, name in ipairs(names) do
    chances[name] = chances[place]
  end
  return chances
end

return function(data)
  return function(scores)
    if data.chances then
      return named(data.chances(scores), data.names)
    end
    local tokens = scores("marginals")
    for _, chances in ipairs(tokens) do
      named(chances, data.names)
    end
    return tokens
  end
end
