-- A chain in an exported model. Its scores are a function from a method of decoding to tags and their expected loss,
-- which follows src/core/chain/decode.c. The method "marginals" gives each tag's chance at each token instead.
local decode_spans = require "pacile.runtime.chain.spans"
local lattice = require "pacile.runtime.chain.lattice"
local new_tagger = require "pacile.runtime.chain.tagger"

local ILLEGAL = -2 ^ 30
-- The working space of a longer sequence is left to the collector.
local LONGEST_KEPT = 200

---The costs of steps are kept by the tag that they lead to. The last is the end.
local function grammar_of(chain, graph)
  local tags, grammar = #chain.tags, { start = {}, steps = {}, scored_steps = {}, types = {}, outside = chain.outside }
  local function cost(from, to)
    return chain.legal[(from - 1) * (tags + 1) + to] ~= 0 and 0.0 or ILLEGAL
  end
  for to = 1, tags + 1 do
    grammar.start[to], grammar.steps[to], grammar.scored_steps[to] = cost(tags + 1, to), {}, {}
    for from = 1, tags do
      grammar.steps[to][from] = cost(from, to)
      grammar.scored_steps[to][from] = cost(from, to) + (graph.transitions[from][to] or 0)
    end
  end
  for first = 1, #chain.types, 4 do
    local spelling = {}
    for offset, role in ipairs { "single", "first", "inside", "last" } do
      spelling[role] = chain.types[first + offset - 1] > 0 and chain.types[first + offset - 1] or nil
    end
    grammar.types[#grammar.types + 1] = spelling
  end
  return grammar
end

---The first place with the largest sum of the two lists, and that sum.
local function best_sum(values, costs)
  local best, most = 1, -math.huge
  for place = 1, #values do
    local sum = values[place] + (costs and costs[place] or 0)
    if sum > most then
      best, most = place, sum
    end
  end
  return best, most
end

local function max_sum(grammar, steps, scores)
  local sums, path, tags = {}, {}, #scores[1]
  for position, own in ipairs(scores) do
    sums[position] = {}
    for tag = 1, tags do
      sums[position][tag] = own[tag]
        + (position == 1 and grammar.start[tag] or select(2, best_sum(sums[position - 1], steps[tag])))
    end
  end
  for position = #scores, 1, -1 do
    path[position] = best_sum(sums[position], steps[path[position + 1] or tags + 1])
  end
  return path
end

local function decode_tokens(grammar, marginals)
  local path, legal, right = {}, true, 0.0
  for position, chances in ipairs(marginals) do
    local tag = best_sum(chances)
    path[position] = tag
    legal = legal and (position == 1 and grammar.start[tag] or grammar.steps[tag][path[position - 1]]) == 0
  end
  if not legal or grammar.steps[#grammar.steps][path[#path]] ~= 0 then
    path = max_sum(grammar, grammar.steps, marginals)
  end
  for position, chances in ipairs(marginals) do
    right = right + chances[path[position]]
  end
  return path, 1 - right / #marginals
end

---Hands out the tables that an earlier call left at their full size, and then new ones.
local function reusing(rows)
  local used = 0
  return function()
    used = used + 1
    rows[used] = rows[used] or {}
    return rows[used]
  end
end

return function(chain)
  local graph, tagger = lattice.graph(chain.transitions, #chain.tags), new_tagger(chain)
  local grammar, idle = grammar_of(chain, graph), {}

  local function decode(scores, method, new_row)
    local marginals, next_chance = lattice.of(graph, scores, new_row)
    if method == "path" then
      local path = max_sum(grammar, grammar.scored_steps, scores)
      return path, 1 - lattice.path_chance(marginals, next_chance, path)
    elseif method == "spans" and grammar.outside then
      return decode_spans(grammar, marginals, next_chance)
    end
    return decode_tokens(grammar, marginals)
  end

  return function(_, raw)
    local sequence = raw.sequences
    return function(method)
      local length = #(sequence.numbers or sequence)
      if length == 0 then
        return {}, 0
      end
      -- A host may interrupt one call with another, as in runtime/program.lua.
      local workspace = table.remove(idle) or { sums = {} }
      local new_row = reusing(workspace)
      local scores = tagger(sequence, length, workspace.sums, new_row)
      if method == "marginals" then
        -- The caller keeps these rows, so their workspace is not used again.
        return (lattice.of(graph, scores, new_row))
      end
      local path, loss = decode(scores, method, new_row)
      if length <= LONGEST_KEPT then
        table.insert(idle, workspace)
      end
      for position = 1, length do
        path[position] = chain.tags[path[position]]
      end
      return path, math.min(math.max(loss, 0), 1)
    end
  end
end
