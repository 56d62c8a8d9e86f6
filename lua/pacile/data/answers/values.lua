-- Any Lua value for each row: y is a list. Only a user's own loss knows what they mean.
---@type pacile.AnswerKind
return {
  name = "value",
  plural = "possible outputs",
  -- It refuses them, with advice.
  default_loss = "hamming",
  holds = function(_, y)
    return type(y) == "table"
  end,
  names = function()
    return {}
  end,
  in_words = function(_, value)
    return value
  end,
  cells = function(_, value)
    return { value }
  end,
  summarize = function()
    return {}
  end,
}
