-- Each tag's score at each token, from the weights as src/core/chain/packed.c writes them.
local words = require "pacile.runtime.chain.words"

local byte, floor = string.byte, math.floor

local LARGEST_NUMBER = 1e4
-- A text counts for the tokens within REACH of it. The sums have room for MARGIN tokens beyond either end.
local REACH, MARGIN = 2, 4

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
    -- Each number ends in a byte below 128.
    local left = 2 * count
    while left > 0 do
      at, left = at + 1, left - 1 + floor(byte(packed, at) / 128)
    end
  end
  return places
end

---The summed weights of some features, as a list of offsets and weights in turn. An offset is a tag, plus `shift`
---for the first key, and `step` more for each later one.
local function cells_of(chain, keys, shift, step)
  local packed, cells, size, places = chain.packed, {}, 0, {}
  for place = 1, #keys do
    local offset, count, at = shift + (place - 1) * step, 0, chain.starts[keys[place]]
    if at then
      count, at = take_count(packed, at)
    end
    for _ = 1, count do
      local gap, code
      gap, at = take_count(packed, at)
      code, at = take_count(packed, at)
      offset = offset + gap + 1
      if not places[offset] then
        size = size + 2
        places[offset], cells[size - 1], cells[size] = size, offset, 0.0
      end
      cells[places[offset]] = cells[places[offset]] + (code % 2 == 0 and code or -1 - code) / 512
    end
  end
  return cells
end

local function add(cells, sums, base)
  for at = 1, #cells, 2 do
    local place = base + cells[at]
    sums[place] = sums[place] + cells[at + 1]
  end
end

-- Weights are unpacked when first needed, so that loading stays quick. Those of the model's own texts are then kept.

---Gives the function from a token to its lower case, its shape and its cells.
local function word_reader(chain)
  local known, lowered = {}, words.lowering(chain.small_letters)
  return function(token)
    local read = known[token]
    if not read then
      local word = chain.unicode.compose(token)
      local lower = lowered(word)
      local keys = words.own_keys(word, lower)
      read = { lower, words.shape(word, chain.small_letters), cells = cells_of(chain, keys, 0, 0) }
      known[token] = keys[1] == "Ca" .. token and chain.starts[keys[1]] and read or nil
    end
    return read
  end
end

---Gives the function from a text to the cells that it adds to the tokens around it.
local function window_reader(chain, view, templates)
  local known, tags = {}, #chain.tags
  return function(text)
    local cells = known[text]
    if not cells then
      local keys = {}
      for place = 1, #templates do
        keys[place] = view .. templates[place] .. text
      end
      cells = cells_of(chain, keys, REACH * tags, -tags)
      known[text] = cells[1] and cells
    end
    return cells
  end
end

---Gives the function that adds one view's features to the sums. Past either end a text is empty.
local function view_adder(chain, view)
  local letter, tags = string.char(67 + view), #chain.tags
  local single, pair = window_reader(chain, letter, words.SINGLES), window_reader(chain, letter, words.PAIRS)
  return function(texts, sums)
    for position = 1 - REACH, #texts + REACH do
      local text, base = texts[position] or "", (position + MARGIN - 1) * tags
      add(single(text), sums, base)
      add(pair(text .. "\t" .. (texts[position + 1] or "")), sums, base)
    end
  end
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

---Gives the function that writes the sums of the features' weights, token after token. They are exact in any order.
local function feature_adder(chain)
  local tags, read_word, adders = #chain.tags, word_reader(chain), {}
  local every, first, last = cells_of(chain, { "Aa" }, 0, 0), cells_of(chain, { "Ab" }, 0, 0),
    cells_of(chain, { "Ac" }, 0, 0)
  return function(sequence, length, sums)
    for place = 1, (length + 2 * MARGIN) * tags do
      sums[place] = 0.0
    end
    add(first, sums, MARGIN * tags)
    add(last, sums, (length + MARGIN - 1) * tags)
    local views = sequence[1] and { {}, {} } or {}
    for position = 1, length do
      add(every, sums, (position + MARGIN - 1) * tags)
    end
    for position = 1, #sequence do
      local word = read_word(sequence[position])
      views[1][position], views[2][position] = word[1], word[2]
      add(word.cells, sums, (position + MARGIN - 1) * tags)
    end
    for column, list in ipairs(sequence.columns or {}) do
      views[column + 2] = {}
      for position = 1, #list do
        views[column + 2][position] = words.plain(chain.unicode.compose(list[position]))
      end
    end
    for view = 1, #views do
      adders[view] = adders[view] or view_adder(chain, view)
      adders[view](views[view], sums)
    end
  end
end

---The function that it returns gives a list of scores for each token.
return function(chain)
  chain.starts = index(chain.packed)
  local tags, add_features = #chain.tags, feature_adder(chain)
  return function(sequence, length, sums, new_row)
    add_features(sequence, length, sums)
    local rows = {}
    for position = 1, length do
      local scores, base = new_row(), (position + MARGIN - 1) * tags
      for tag = 1, tags do
        scores[tag] = 0.0
      end
      add_numbers(chain, sequence.numbers and sequence.numbers[position] or {}, scores)
      for tag = 1, tags do
        scores[tag] = scores[tag] + sums[base + tag]
      end
      rows[position] = scores
    end
    return rows
  end
end
