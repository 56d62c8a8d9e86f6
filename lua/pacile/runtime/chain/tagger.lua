-- Each tag's score at each token, from the weights as src/core/chain/packed.c writes them.
local words = require "pacile.runtime.chain.words"

local byte = string.byte

local LARGEST_NUMBER = 1e4

local function take_count(packed, at)
  local first, second, third = byte(packed, at, at + 2)
  if first < 128 then
    return first, at + 1
  elseif second < 128 then
    return first - 128 + second * 128, at + 2
  end
  return first - 128 + (second - 128) * 128 + third * 16384, at + 3
end

---Where each feature's cells start.
local function index(packed)
  local places, at = {}, 1
  while at <= #packed do
    local cells = at + byte(packed, at) + 1
    local count
    places[packed:sub(at + 1, cells - 1)], count, at = cells, take_count(packed, cells)
    for _ = 1, 2 * count do
      at = select(2, take_count(packed, at))
    end
  end
  return places
end

local function viewed(list, view, setting)
  local texts = {}
  for position, text in ipairs(list) do
    texts[position] = view(text, setting)
  end
  return texts
end

local function views_of(chain, tokens, columns)
  local views = tokens[1] and { viewed(tokens, chain.lower), viewed(tokens, words.shape, chain.small_letters) } or {}
  for column, list in ipairs(columns) do
    views[column + 2] = viewed(viewed(list, chain.unicode.compose), words.plain)
  end
  return views
end

local function add_numbers(chain, numbers, scores)
  for place, number in ipairs(numbers) do
    local value = (number + 0.0 - chain.center[place]) / chain.spread[place]
    value = value ~= value and 0 or math.max(-LARGEST_NUMBER, math.min(value, LARGEST_NUMBER))
    for tag = 1, value ~= 0 and #scores or 0 do
      scores[tag] = scores[tag] + value * chain.number_weights[(place - 1) * #scores + tag]
    end
  end
end

---The function that it returns gives a list of scores for each token.
return function(chain)
  local packed, places, tags = chain.packed, index(chain.packed), #chain.tags
  chain.lower = words.lowering(chain.small_letters)
  return function(sequence, length)
    local tokens = viewed(sequence, chain.unicode.compose)
    local rows, views, units = {}, views_of(chain, tokens, sequence.columns or {}), {}
    local function add(key)
      local tag, count, at = 0, 0, places[key]
      if at then
        count, at = take_count(packed, at)
      end
      for _ = 1, count do
        local gap, code
        gap, at = take_count(packed, at)
        code, at = take_count(packed, at)
        tag = tag + gap + 1
        units[tag] = units[tag] + (code % 2 == 0 and code or -1 - code)
      end
    end
    for position = 1, length do
      local scores = {}
      for tag = 1, tags do
        scores[tag], units[tag] = 0.0, 0
      end
      add("Aa")
      add(position == 1 and "Ab")
      add(position == length and "Ac")
      words.own_keys(tokens[position] or "", views[1] and views[1][position], add)
      for view, texts in ipairs(views) do
        words.window_keys(string.char(67 + view), texts, position, add)
      end
      add_numbers(chain, sequence.numbers and sequence.numbers[position] or {}, scores)
      for tag = 1, tags do
        scores[tag] = scores[tag] + units[tag] / 512
      end
      rows[position] = scores
    end
    return rows
  end
end
