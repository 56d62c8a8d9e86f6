local expect = require "tests.support.expect"
local exported = require "tests.support.exported"
local item_rows = require "tests.support.item_rows"
local json = require "tests.support.json"
local pacile = require "pacile"
local scratch = require "tests.support.scratch"

local COMMAND = scratch.lua .. " " .. scratch.quote(scratch.run("pwd"):match("[^\n]+") .. "/bin/pacile")

local items, grades = item_rows.graded(60, 1)

local function lines(format)
  return item_rows.lines(items, grades, function(row, item, grade)
    return (format:gsub("%$(%a)", { q = row, a = item[1], b = item[2], g = grade, u = (row + 1) // 2 }))
  end)
end

local function contents(data)
  local all = {}
  for row, own in ipairs(data.items) do
    all[row] = own.x:to_table()
  end
  return { all, data.y }
end

describe("records become rows of items", function()
  local folder, sizes = scratch.folder(), {}
  for row, own in ipairs(items) do
    sizes[row] = #own
  end
  local FILES = {
    ["qid.txt"] = { lines "$g qid:$q 1:$a 2:$b" },
    ["sized.txt"] = { lines "$g 1:$a 2:$b" },
    ["table.csv"] = { "search,a,b,grade\n" .. lines "s$q,$a,$b,$g", { query = "search", target = "grade" } },
    ["log.jsonl"] = { lines '{"a":$a,"b":$b,"grade":$g,"search":$q}', { query = "search", quantity = "grade" } },
  }

  local function run(words)
    return scratch.run(("cd %s && %s %s"):format(scratch.quote(folder.root), COMMAND, words))
  end

  local function succeed(words)
    local output, errors, status = run(words)
    assert(status == 0, errors)
    return output
  end

  setup(function()
    folder:write("sized.txt.query", table.concat(sizes, "\n"))
    for name, file in pairs(FILES) do
      folder:write(name, file[1])
    end
  end)

  teardown(function()
    folder:close()
  end)

  it("by qid, a .query file or a column, whole or in batches, and again with like", function()
    for name, file in pairs(FILES) do
      local data, batches = assert(pacile.data.read(folder:path(name), file[2])), {}
      assert.same({ items, grades }, contents(data))
      assert.is_nil(data.groups)
      for batch in assert(pacile.data.batches(folder:path(name), { like = data, rows = 4 })) do
        batches[#batches + 1] = batch
      end
      assert.same({ items, grades }, contents(pacile.data.concat(batches)))
    end
  end)

  it("wherever they stand, but in batches only if they are together", function()
    local path = folder:path "apart.txt"
    folder:write("apart.txt", "1 qid:a 1:1\n0 qid:b 1:2\n2 qid:a 1:3\n")
    assert.same({ { { { 1 }, { 3 } }, { { 2 } } }, { { 1, 2 }, { 0 } } }, contents(assert(pacile.data.read(path))))
    expect.fails('the query "a" comes again', pacile.data.batches(path))
  end)

  it("in groups, with categories, texts and grades in words", function()
    local text = "q,user,kind,reply,good\n1,ann,a,yes it is,yes\n1,ann,b,no it is not,no\n2,bo,a,it may be,no\n"
    local options = { query = "q", groups = "user", text = "reply", target = "good" }
    local data = assert(pacile.data.parse(text, options))
    assert.same({ { "ann", "bo" }, { { 1, 0 }, { 0 } }, { { "it may be" } } },
      { data.groups, data.y, data.items[2].texts })
    local model = pacile.learner.auto({ loss = pacile.loss.choice {} }):fit(data)
    expect.contains(select(2, model:answer { { kind = "z", reply = "it is" } }), '"z"')
    expect.fails("several groups", pacile.data.parse(text:gsub("1,ann,b", "1,bo,b"), options))
    expect.fails("has no query", pacile.data.parse(text:gsub("2,bo", ",bo"), options))
    expect.fails("list them in order", pacile.data.parse(text:gsub(",no\n", ",poor\n"), options))
  end)

  it("of pairs, some of which may be absent", function()
    local text = "day,bill,paid,gap,same\n1,a,x,5,0\n1,a,y,0,1\n1,b,y,1,0\n2,a,z,0,1\n2,b,z,4,0\n"
    local options = { query = "day", pair = { "bill", "paid" }, target = "same" }
    local data = assert(pacile.data.parse(text, options))
    assert.same({ { 2, 0 }, { 1, 0 } }, data.y)
    assert.same({ { 1, 2 }, { 1, 0 } }, pacile.learner.ridge({}):fit(data):predict(data))
    expect.fails("has a partner", pacile.data.parse(text:gsub("y,1,0", "y,1,1"), options))
    expect.fails("comes twice", pacile.data.parse(text:gsub("a,x", "a,y"), options))
  end)

  it("unless the sizes do not add up", function()
    folder:write("short.txt", "1 1:1\n0 1:2\n")
    for _, wrong in ipairs { "1", "3", "2 1" } do
      folder:write("short.txt.query", wrong)
      expect.fails("do not add up", pacile.data.read(folder:path "short.txt"))
    end
  end)

  it("but a loss that is not on items takes them one by one, by their queries", function()
    local path, options = folder:path "qid.txt", { loss = pacile.loss.multiclass { classes = 4 }, kernel = "linear" }
    local joined, apart = assert(pacile.data.read(path)), assert(pacile.data.read(path, { query = false }))
    local model, certificate = pacile.certify(joined, options)
    assert.equal(tostring(select(2, pacile.certify(apart, options))), tostring(certificate))
    assert.equal(model:risk(apart), model:risk(joined))
    expect.contains(succeed "certify qid.txt --loss multiclass --kernel linear", "for a new query")
    expect.contains(select(2, run "certify table.csv --target grade --loss ndcg"), "read the file with query")
  end)

  it("with subgroups, another model's scores and a report", function()
    local many, y = item_rows.graded(400, 2)
    folder:write("scored.csv", "search,side,bm25,b,grade\n" .. item_rows.lines(many, y, function(row, item, grade)
      return ("s%d,%s,%s,%d,%d"):format(row, row % 2 == 0 and "even" or "odd", row % 2 == 0 and item[1] or 0, item[2],
        grade)
    end))
    local options = { query = "search", target = "grade", score = "bm25", by = "side" }
    local data, expected = assert(pacile.data.read(folder:path "scored.csv", options)), { 0, 0 }
    for row, own in ipairs(many) do
      local best, lowest = 1, math.min(table.unpack(y[row]))
      for place, item in ipairs(own) do
        best = item[1] > own[best][1] and place or best
      end
      local is_right = (row % 2 == 0 and y[row][best] or lowest) == math.max(1, table.unpack(y[row]))
      expected[row % 2 + 1] = expected[row % 2 + 1] + (is_right and 0 or 1 / 200)
    end
    local model, certificate = pacile.certify(data, { loss = pacile.loss.choice {}, copies = "independent" })
    expect.close(expected, { certificate.subgroups[1].empirical_risk, certificate.subgroups[2].empirical_risk }, 1e-9)
    assert.equal(2, model:answer { { bm25 = 1 }, { bm25 = 3 } })
    expect.raises("has no score", model.answer, model, { { bm25 = 1 }, { side = "odd" } })
    expect.contains(pacile.report(model, data), "Its mistakes")
    local lister = pacile.certify(data, { loss = pacile.loss.choice {}, goal = { coverage = 0.7 } })
    exported.check(assert(pacile.decode(lister:encode())),
      { { { bm25 = 0.9, side = "even" }, { bm25 = 0.8 } }, { { bm25 = 0, side = "odd" }, { bm25 = 1 } } })
    expect.contains(succeed "certify scored.csv --query search --target grade --score bm25 --stream", "NDCG")
    options.by, options.score = "b", nil
    expect.fails("the same for all", pacile.data.read(folder:path "scored.csv", options))
  end)

  it("for the command to certify, predict and evaluate, in memory or as a stream", function()
    expect.contains(succeed "certify qid.txt --kernel linear --stream", "Expected NDCG loss at 10")
    succeed "certify table.csv --query search --target grade --k 2 --kernel linear --output m.json"
    folder:write("new.csv", "search,a,b,grade\np,0.1,0,1\np,0.9,0,0\np,0.5,0,2\nq,0.5,0,1\nr,0.5,0,0\n")
    assert.equal("a,query,rank\n0.1,p,3\n0.9,p,1\n0.5,p,2\n0.5,q,1\n0.5,r,1\n",
      (succeed("predict m.json new.csv --copy a"):gsub("[^,\n]+,(%w+\n)", "%1")))
    local metrics, discount = json.decode(succeed "evaluate m.json new.csv --json").metrics, 1 / math.log(3, 2)
    expect.close({ (2 + 3 * discount / (3 + discount)) / 3, 0.75, (1 + (1 / 2 + 2 / 3) / 2) / 2 },
      { metrics.ndcg_at_2, metrics.mrr, metrics.map }, 1e-12)
  end)
end)
