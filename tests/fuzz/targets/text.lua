-- The tokenizer: any bytes are texts, and any bytes are either a vocabulary or refused as one.
local core = require "pacile.core"

local function as_texts(input, words, characters)
  local texts, counter = {}, core.text.counter(words, characters, 1 + #input % 3 * 4000)
  for line in (input .. "\n"):gmatch("(.-)\n") do
    texts[#texts + 1] = line
  end
  assert(counter:add(texts, 1) == #texts)
  local word_list, gram_list, counts = counter:commonest(1, #input % 5 == 0 and 20 or 1 << 20)
  assert(utf8.len(word_list) and utf8.len(gram_list), "a term is not UTF-8")
  local vocabulary, done = core.text.vocabulary(words, characters, word_list, gram_list, counts), 0
  local seen = counts * 0
  while done < #texts do
    local x = vocabulary:rows(texts, done + 1)
    for _, length in ipairs(x:row_norms():column(1)) do
      assert(length == 0 or math.abs(length - 1) < 1e-9, "a row is not of length 1")
    end
    done = done + x:shape()
    if select(2, x:shape()) > 0 then
      seen:add_scaled((select(3, core.features.summarize(x))))
    end
  end
  assert(seen == counts, "the counter and the rows disagree on the texts that have a term")
end

local function as_vocabulary(input, words, characters)
  local word_list, gram_list = input:match("^([^|]*)|?(.*)$")
  local weights = core.matrix.zeros(1, select(2, input:gsub("\n", ""))) + 1
  local made, result = pcall(core.text.vocabulary, words, characters, word_list, gram_list, weights)
  if made then
    result:rows({ input }, 1)
  else
    assert(result:find("malformed"), result)
  end
end

return {
  run = function(input)
    local words, characters = 2 - #input % 7 // 3, 8 - #input % 9
    as_texts(input, words, characters)
    as_vocabulary(input, words, characters)
  end,
}
