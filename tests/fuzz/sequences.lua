-- What the targets for sequences share: any text gives a message, or sequences that a chain learns, saves and tags.
local pacile = require "pacile"

local function parse(text, options)
  local data, problem = pacile.data.parse(text, options)
  assert(data or type(problem) == "string", "a refusal without a message")
  return data and data.tokens and data
end

local function count_tags(data)
  local seen, count = {}, 0
  for _, tags in ipairs(data.tags) do
    for _, tag in ipairs(tags) do
      count, seen[tag] = count + (seen[tag] and 0 or 1), true
    end
  end
  return count
end

local function learn(data, text, options)
  local learnt, model = pcall(function()
    return pacile.learner.chain({ passes = 1 }):fit(data)
  end)
  if not learnt then
    return assert(model:find("not finite") or model:find("too large") or model:find("columns of text"), model)
  end
  model = assert(pacile.decode(model:encode(), { loss = pacile.loss[#text % 2 == 0 and "span" or "sequence"] {} }))
  assert(model:risk(data) <= 1)
  local again = parse(text:sub(1, #text * 3 // 4), { format = options.format, like = model })
  return again and model:predict(again)
end

-- An input's length chooses its options.
return function(variants)
  return {
    run = function(text)
      local options = variants[#text % #variants + 1]
      local data = parse(text, options)
      if data then
        pacile.data.new { tokens = data.tokens, tags = data.tags, groups = data.groups }
      end
      if data and data.tags and #text % 3 == 0 and count_tags(data) < 40 then
        learn(data, text, options)
      end
    end,
  }
end
