-- The tree with the most gain and one root, projective or not, by the method of Chu, Liu and Edmonds in O(n²) time.
-- Node 1 is the root and node w + 1 is word w. Later nodes are cycles that were contracted.

-- The cycle's gain from each source is the most that a member would gain by taking it in place of its own.
local function contract(graph, members)
  local node, gains, entries = #graph.gains + 1, {}, {}
  for _, member in ipairs(members) do
    local own, own_entries = graph.gains[member], graph.entries[member]
    local chosen = own[graph.sources[member]]
    for source = 1, graph.size do
      local gain, most = own[source] - chosen, gains[source]
      if not most or gain > most then
        gains[source], entries[source] = gain, own_entries and own_entries[source] or member
      end
    end
    graph.within[member] = node
  end
  for source = 1, graph.size do
    graph.top[source] = graph.within[graph.top[source]] or graph.top[source]
  end
  graph.gains[node], graph.entries[node] = gains, entries
  return node
end

local function best_source(graph, node, root_cost)
  local gains, top, best = graph.gains[node], graph.top, 1
  local most = gains[1] - root_cost
  for source = 2, graph.size do
    if gains[source] > most and top[source] ~= node then
      best, most = source, gains[source]
    end
  end
  return best
end

-- Follows each node's best source until it meets the root's tree, and contracts each cycle on the way.
local function grow(graph, node, root_cost)
  local path, places = graph.path, graph.places
  while not graph.is_rooted[node] do
    if places[node] then
      local members = {}
      for place = #path, places[node], -1 do
        members[#members + 1], path[place] = path[place], nil
      end
      node = contract(graph, members)
    end
    path[#path + 1] = node
    places[node], graph.sources[node] = #path, best_source(graph, node, root_cost)
    node = graph.top[graph.sources[node]]
  end
  for place = #path, 1, -1 do
    graph.is_rooted[path[place]], path[place] = true, nil
  end
end

local function best_forest(gains, root_cost)
  local graph = { size = #gains + 1, gains = { {} }, entries = {}, sources = {}, within = {}, top = { 1 },
    is_rooted = { true }, path = {}, places = {} }
  for word, own in ipairs(gains) do
    graph.gains[word + 1], graph.top[word + 1] = own, word + 1
  end
  for node = 2, graph.size do
    grow(graph, graph.top[node], root_cost)
  end
  -- The arc that enters a cycle takes the place of those that entered what it passes through.
  local heads, is_replaced, roots = {}, {}, 0
  for node = #graph.gains, 2, -1 do
    if not is_replaced[node] then
      local source = graph.sources[node]
      local inner = graph.entries[node] and graph.entries[node][source] or node
      heads[inner - 1], roots = source - 1, roots + (source == 1 and 1 or 0)
      while inner ~= node do
        is_replaced[inner], inner = true, graph.within[inner]
      end
    end
  end
  return heads, roots
end

---@param gains number[][] for each word, from 0 to 1: the root's, and then each word's as its head
---@return integer[] heads with 0 for the root
return function(gains)
  local heads, roots = best_forest(gains, 0)
  return roots <= 1 and heads or (best_forest(gains, #gains + 1))
end
