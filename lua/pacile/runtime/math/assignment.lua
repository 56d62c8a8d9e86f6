-- The cheapest assignment of n items to n positions, by shortest augmenting paths. Of equal ones it takes the first.
-- An assignment has n, cost by item and position, position by item, and price and holder by position.
local function net_cost(a, item, position)
  return a.cost[item][position] - a.price[position]
end

local function put(a, item, position)
  a.position[item], a.holder[position] = position, item
end

-- Dijkstra's search from a new item to the nearest free position; each item on the path then moves on.
local function place(a, new_item)
  local queue, distance, source, settled = {}, {}, {}, 0
  for position = 1, a.n do
    queue[position], distance[position] = position, math.huge
  end
  local item, base, last = new_item, 0.0, nil
  while item do
    settled = settled + 1
    local nearest = settled
    for k = settled, a.n do
      local position = queue[k]
      local offer = base + net_cost(a, item, position)
      if settled == 1 or offer < distance[position] then
        distance[position], source[position] = offer, item
      end
      nearest = distance[position] < distance[queue[nearest]] and k or nearest
    end
    last = queue[nearest]
    queue[nearest], queue[settled] = queue[settled], last
    item = a.holder[last]
    base = item and distance[last] - net_cost(a, item, last)
  end
  for k = 1, settled do
    a.price[queue[k]] = a.price[queue[k]] + (distance[queue[k]] - distance[last])
  end
  while last do
    local left = a.position[source[last]]
    put(a, source[last], last)
    last = left
  end
end

local function moves_freely(a, item, position)
  return net_cost(a, item, position) <= net_cost(a, item, a.position[item])
end

-- The positions that later items can vacate at no cost, each with where its holder goes.
local function vacancies(a, item)
  local moves, queue = {}, { a.position[item] }
  for _, to in ipairs(queue) do
    for later = item + 1, a.n do
      local from = a.position[later]
      if not moves[from] and moves_freely(a, later, to) then
        moves[from], queue[#queue + 1] = to, from
      end
    end
  end
  return moves
end

local function break_ties(a, item)
  local moves
  for position = 1, a.position[item] - 1 do
    if a.holder[position] > item and moves_freely(a, item, position) then
      moves = moves or vacancies(a, item)
      if moves[position] then
        local mover, to = item, position
        while to do
          local displaced = a.holder[to]
          put(a, mover, to)
          mover, to = displaced, moves[to]
        end
        return
      end
    end
  end
end

---@param cost number[][] by item and position
---@return integer[] each item's position
return function(cost)
  local a = { n = #cost, cost = cost, price = {}, position = {}, holder = {} }
  for item = 1, a.n do
    for position, own in ipairs(cost[item]) do
      a.price[position] = math.min(own, a.price[position] or own)
    end
  end
  for item = 1, a.n do
    place(a, item)
  end
  for item = 1, a.n do
    break_ties(a, item)
  end
  return a.position
end
