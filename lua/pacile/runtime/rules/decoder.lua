-- The rule of decoder.lua in an exported model.
return function(rule)
  return function(scores)
    return rule.in_words(rule.decode(scores))
  end
end
