-- The `in_words` of each kind of answers, in an exported model.
local kinds = {}

function kinds.class(names, class)
  return names[class] or class
end

function kinds.labels(names, cells)
  local chosen = {}
  for label = 1, #cells do
    if cells[label] ~= 0 then
      chosen[#chosen + 1] = names[label]
    end
  end
  return chosen
end

function kinds.quantity(names, output)
  if type(output) == "number" then
    return output
  end
  local named = {}
  for index, name in ipairs(names) do
    named[index], named[name] = output[index], output[index]
  end
  return named
end

function kinds.ranking(names, positions)
  local ranked = {}
  for item, name in ipairs(names) do
    ranked[positions[item]] = name
  end
  return ranked
end

function kinds.value(_, value)
  return value
end

return function(data)
  local in_words, names = kinds[data.kind], data.names
  return function(output)
    return in_words(names, output)
  end
end
