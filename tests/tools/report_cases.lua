-- A small certified model of each kind, with fresh rows, for the report's specs and its test in a browser.
local pacile = require "pacile"
local treebank = require "tests.support.treebank"

local cases = {}

cases.HOSTILE = [[</style><script>document.title=1</script><img src=x onerror=alert(1)>&amp; ]] .. "]]> '"
local LONG = ("Unbroken"):rep(12)

local function quoted(text)
  return '"' .. text:gsub('"', '""') .. '"'
end

-- `line` gives a row's cells from two uniform numbers and a generator.
local function file(header, line)
  return function(count, seed)
    local rng, lines = pacile.rng(seed), { header }
    for row = 1, count do
      lines[row + 1] = table.concat({ line(rng:integer(0, 999) / 1000, rng:integer(0, 999) / 1000, rng, row) }, ",")
    end
    return table.concat(lines, "\n") .. "\n"
  end
end

-- In the north, the outcome is a toss of a coin.
cases.orders = file("amount,age,region,outcome", function(a, b, rng)
  local region = ({ "east", "north", "south", "west" })[rng:integer(1, 4)]
  return a, b, region, (region == "north" and rng:uniform() or a + 0.05 * rng:normal()) > 0.6 and "fraud" or "paid"
end)

local many_classes = file("a,b,kind", function(a, b)
  return a, b, "kind " .. math.floor(4 * a) .. math.floor(4 * b)
end)

local labels = file("a,b,p,q,r", function(a, b, rng)
  return a, b, a > 0.5 and 1 or 0, b + 0.2 * rng:normal() > 0.5 and 1 or 0, a + b > 1.2 and 1 or 0
end)

local prices = file("size,age,price", function(a, b, rng)
  return a, b, ("%.1f"):format(200000 + 90000 * a - 20000 * b + 9000 * a * rng:normal())
end)

local visits = file("customer_id,a,b,outcome", function(a, b, rng, row)
  return "c" .. row // 4, a, b, a + 0.2 * rng:normal() > 0.5 and "yes" or "no"
end)

local days = file("day,a,b,outcome", function(a, b, rng, row)
  return row, a, b, a + 0.2 * rng:normal() > 0.5 and "yes" or "no"
end)

local messages = file("message,topic", function(a, b, rng, row)
  return ("my %s is late%s w%d"):format(a > 0.5 and "card" or "parcel", (" again"):rep(math.floor(6 * b)), row),
    a + 0.1 * rng:normal() > 0.5 and "bank" or "post"
end)

local hostile = file(("%s,%s,%s"):format(quoted("a" .. cases.HOSTILE), LONG, quoted(cases.HOSTILE)), function(a, b, rng)
  local is_noisy = b > 0.5
  return a, quoted(is_noisy and cases.HOSTILE or LONG),
    quoted((is_noisy and rng:uniform() or a) > 0.6 and cases.HOSTILE or LONG .. "\1\u{202E}")
end)

-- Another model's outputs. It is worse in the north, and few rows are from the isles.
cases.outputs = file("region,outcome,said,margin", function(a, b, rng)
  local region = b < 0.01 and "isles" or b < 0.4 and "north" or "south"
  local margin = a - 0.6 + (region == "north" and 0.5 or 0.05) * rng:normal()
  return region, a > 0.6 and "fraud" or "paid", margin > 0 and "fraud" or "paid", ("%.4f"):format(margin)
end)

cases.graded = file("length,grade", function(a, b)
  return a, a * b
end)

local searches = file("search,overlap,grade", function(a, b, _, row)
  return row // 4, a, math.floor(2 * a + b)
end)

local invoices = file("batch,invoice,payment,gap,paid", function(a, _, _, row)
  local invoice, payment = (row - 1) // 2 % 2, (row - 1) % 2
  return (row - 1) // 4, "i" .. invoice, "p" .. payment, a + (invoice == payment and 0 or 0.5),
    invoice == payment and 1 or 0
end)

local function sentences(count, seed)
  local rng, lines = pacile.rng(seed), {}
  for row = 1, count // 2 do
    local place = rng:uniform() < 0.5
    lines[row] = ("w%d O\n%s O\nName%d B-%s\n"):format(rng:integer(1, 999), rng:uniform() < 0.2 and "see"
      or place and "in" or "with", rng:integer(1, 999), place and "LOC" or "PER")
  end
  return table.concat(lines, "\n")
end

local own_loss = pacile.loss.custom {
  name = "distance",
  range = 2,
  candidates = { { "low" }, { "mid" }, { "high" } },
  loss = function(z, y)
    local places = { low = 0, mid = 1, high = 2 }
    return math.abs(places[z[1]] - places[y[1]])
  end,
}

local function case(name, text, reading, options, answers)
  local function build()
    local data = assert(pacile.data.parse(text(600, 1), reading))
    local fresh = assert(pacile.data.parse(text(400, 2), { like = data, format = reading.format }))
    for _, rows in ipairs(answers and { data, fresh } or {}) do
      local y = {}
      for row = 1, rows:size() do
        y[row] = answers(rows.x:row(row))
      end
      rows.y = y
    end
    if answers then
      data, fresh = pacile.data.new { x = data.x, y = data.y }, pacile.data.new { x = fresh.x, y = fresh.y }
    end
    options.kernel = not (reading.format or reading.score or reading.row_loss or reading.query) and "linear" or nil
    return assert(pacile.certify(data, options)), fresh
  end
  local model, fresh
  cases[#cases + 1] = { name = name }
  cases[name] = function()
    if not model then
      model, fresh = build()
    end
    return model, fresh
  end
end

local OUTCOME, LABELS = { target = "outcome" }, { labels = -3 }

case("classes", cases.orders, OUTCOME, {})
case("recall", cases.orders, OUTCOME, { goal = { recall = 0.8 } })
case("unmet", cases.orders, OUTCOME, { goal = { precision = 0.999 } })
case("abstaining", cases.orders, OUTCOME, { goal = { error = 0.15 } })
case("gibbs", cases.orders, OUTCOME, { method = "pac_bayes" })
case("sets", many_classes, { target = "kind" }, { goal = { coverage = 0.9 } })
case("labels", labels, LABELS, { per_label = true })
case("rankings", labels, LABELS, { loss = pacile.loss.ndcg { items = 3 } })
case("quantities", prices, { target = "price" }, {})
case("intervals", prices, { target = "price" }, { goal = { coverage = 0.9 } })
case("groups", visits, { target = "outcome", groups = "customer_id" }, {})
case("time", days, { target = "outcome", time = "day" }, {})
case("texts", messages, { target = "topic", text = "message" }, {})
case("sequences", sentences, { format = "conll" }, {})
case("values", prices, { target = "price" }, { loss = own_loss }, function(x)
  return { x[1] < 0.3 and "low" or x[1] < 0.7 and "mid" or "high" }
end)
case("subgroups", cases.outputs, { target = "outcome", score = "margin", by = "region", ignore = { "said" } },
  { goal = { recall = 0.6, false_positive_rate = 0.5 }, positive = "fraud" })
case("losses", cases.graded, { row_loss = "grade" }, {})
case("items", searches, { target = "grade", query = "search" }, {})
case("choices", searches, { target = "grade", query = "search" },
  { loss = pacile.loss.choice {}, goal = { coverage = 0.8 } })
case("matchings", invoices, { target = "paid", query = "batch", pair = { "invoice", "payment" } },
  { goal = { error = 0.2 } })
case("trees", treebank.conllu, { format = "conllu", target = "HEAD" }, {})
case("hostile", hostile, { target = cases.HOSTILE }, { goal = { recall = 0.8 }, positive = cases.HOSTILE })

return cases
