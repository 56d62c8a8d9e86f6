local expect = require "tests.support.expect"
local gzip = require "tests.support.gzip"
local json = require "tests.support.json"
local limits = require "pacile.read.limits"
local pacile = require "pacile"
local parsed = require "tests.support.parsed"
local scratch = require "tests.support.scratch"
local shell = require "tests.command.shell"

local parse, rows, refuses = parsed.text, parsed.rows, parsed.refuses

local REQUESTS = scratch.read("tests/fixtures/cases/requests.jsonl")

local function lines(count, line)
  local all = {}
  for row = 1, count do
    all[row] = line(row)
  end
  return table.concat(all, "\n") .. "\n"
end

describe("JSON Lines", function()
  it("has a column for each path, and an indicator for each item of a list", function()
    local data = parse(REQUESTS, { target = "verdict" })
    assert.same({ "at.time", "at.month", "at.weekday", "at.hour", "flags=cached", "flags=tls", "request.bytes",
      "request.method=GET", "request.method=POST", "request.method=PUT", "retry" }, data.feature_names)
    assert.same({ { 0, 1, 120, 1, 0, 0, "?" }, { 0, 0, 9100, 0, 1, 0, "?" }, { 1, 1, "?", 1, 0, 0, "?" },
      { 0, 0, "?", 0, 0, 1, 1 } }, rows(data.x:select_columns { 5, 6, 7, 8, 9, 10, 11 }))
    assert.same({ { "attack", "ok" }, { 2, 1, 2, 1 } }, { data.class_names, data.y:column(1) })
  end)

  it("reads the same as an array, spread over lines, flattened, compressed and however saved", function()
    local expected = parsed.content(parse(REQUESTS, { target = "verdict" }))
    local array = "[" .. REQUESTS:gsub("}\n+{", "},{") .. "]"
    local texts = { array, (array:gsub("([{,[])", "%1\n  ")), (REQUESTS:gsub(',"', ',\n  "')), gzip.packed(REQUESTS),
      (REQUESTS:gsub('"request":{"method":"PUT"}', '"request.method":"PUT"')) }
    for _, saving in ipairs { "a byte-order mark", "CRLF", "no final line feed", "blank lines", "UTF-16LE" } do
      texts[#texts + 1] = parsed.savings[saving](REQUESTS)
    end
    for _, text in ipairs(texts) do
      assert.same(expected, parsed.content(parse(text, { target = "verdict" })), text)
    end
  end)

  it("sees values repeat within the one line of an array", function()
    local text = lines(60, function(row) return ('{"c":"k%d","user":%d},'):format(row % 9, row % 30) end)
    local data = parse("[" .. text:gsub("\n", "") .. "]")
    assert.same({ 9, 60 }, { #data.feature_names, #data.groups })
  end)

  it("reads a list by its role", function()
    local text = '{"t":["a, b","c"],"w":["x",1],"v":[0.5,2],"o":[{"p":3}]}\n{"t":[],"w":"y","v":[1,NaN],"o":null}\n{}\n'
    local data = parse(text, { tags = "t", text = "w" })
    assert.same({ { "a, b", "c" }, { { 1, 1 }, { 0, 0 }, { 0, 0 } } }, { data.label_names, rows(data.y) })
    assert.same({ { "x 1", "y", "" }, { "o.1.p", "v.1", "v.2" } }, { data.texts, data.feature_names })
    assert.same({ { 3, 0.5, 2 }, { "?", 1, "?" }, { "?", "?", "?" } }, rows(data.x))
    refuses("for lists of labels use tags", '{"t":["a"],"v":1}', { target = "t" })
  end)

  it("finds a field that comes late, also in batches", function()
    local text = lines(3000, function(row)
      return ('{"v":%d.5,"y":%d%s}'):format(row % 7, row % 2,
        row == 2500 and ',"late":{"deep":4},"set":["a"]' or row % 2 == 0 and ',"late":null,"set":[]' or "")
    end)
    local path, batches = scratch.folder():write("late.jsonl", text), {}
    for batch in assert(pacile.data.batches(path, { target = "y", rows = 700 })) do
      batches[#batches + 1] = batch
    end
    local whole = parse(text, { target = "y" })
    assert.same({ { "late.deep", "set=a", "v" }, { 4, 1, 1.5 } }, { whole.feature_names, whole.x:row(2500) })
    assert.same(parsed.content(whole), parsed.content(pacile.data.concat(batches)))
    assert.equal(1, parse(text, { quantity = "late.deep" }):size())
  end)

  it("never merges long whole numbers", function()
    local text = '{"g":9007199254740993,"y":9007199254740993,"s":"\\" 9007199254740993","v":1e15}\n'
      .. '{"g":9007199254740992,"y":9007199254740992,"s":"","v":1000000000000000.5}\n'
    local data = parse(text, { groups = "g", target = "y", text = "s" })
    local numbers = { "9007199254740993", "9007199254740992" }
    assert.same({ numbers, 2, '" 9007199254740993' }, { data.groups, #data.class_names, data.texts[1] })
    assert.same({ 1e15, 1e15 + 0.5 }, data.x:column(1))
  end)

  it("follows like, whatever else the records have or lack", function()
    local like = parse(REQUESTS, { target = "verdict" })
    local data = parse('{"new":[{}],"request":{"bytes":"-","method":"put"},"flags":"tls"}\n{"request":7}',
      { like = like })
    assert.same({ { 0, 1, "?", 0, 0, 1, "?" }, { 0, 0, "?", 0, 0, 0, "?" } },
      rows(data.x:select_columns { 5, 6, 7, 8, 9, 10, 11 }))
    assert.is_nil(data.y)
    refuses('the feature "at" is not there', '{"other":1}', { like = like })
    refuses("no names to match them by", '{"a":1}', { like = parse("1.5\n") })
  end)

  it("leaves out an ignored object without looking into it", function()
    local text = lines(limits.fields + 1, function(row) return ('{"v":1,"by":{"k%d":1}}'):format(row) end)
    refuses('if the keys in "by" are data, list it in ignore', text)
    local data = parse(text, { ignore = "by" })
    assert.same({ { "v" }, {} }, { data.feature_names, parse(text, { like = data }).warnings })
  end)

  it("names the line of a fault", function()
    local deep = ('{"a":'):rep(limits.json_nesting) .. "1" .. ("}"):rep(limits.json_nesting)
    assert.equal(1, parse(deep .. "\n" .. deep).x:get(1, 1))
    for fragment, text in pairs {
      ["line 2: the record is nested more than 64 deep"] = '{"a":1}\n{"a":' .. deep .. "}",
      ["line 3: the record is not valid JSON"] = '{"a":1}\n\n{"a":2,\n{"a":3}\n',
      ["line 2: the record is not valid JSON"] = '{"a":1}\n{"a":"cut\n{"a":3}\n',
      ["line 2: the file ends before this record is closed"] = '{"a":1}\n{"a":2',
      ["the file ends before this array is closed"] = '[{"a":1},{"a":2},',
      ['line 2: each record must be an object in braces, but this starts with "Error"'] = '{"a":1}\nError\n',
      ['line 2, column 1 ("a"): the column mixes numbers'] = '{"a":1}\n{"a":"b"}',
      ["is not a finite number"] = '{"a":1}\n{"a":1e999}',
      ['orient="records"'] = '{"a":{"0":1,"1":2},"b":{"0":3,"1":4}}',
      ["this is one object"] = '{"count":2,"data":[{"a":1},{"a":2}]}',
    } do
      refuses(fragment, text)
    end
    refuses("target must give names", REQUESTS, { target = -1 })
    refuses('did you mean "verdict"', REQUESTS, { target = "verdikt" })
  end)

  it("holds sequences as lists, or as a record for each token", function()
    local text = '{"id":7,"pos":[1,2],"tags":["B-x","O"],"tokens":["Al","ran"],"seen":["z"]}\n'
      .. '{"id":8,"pos":[2],"tags":["O"],"tokens":["go"],"seen":[]}\n'
    local data = parse(text, { target = "tags", groups = "id" })
    assert.same({ { "Al", "ran", columns = { { "1", "2" } } }, { "go", columns = { { "2" } } } }, data.tokens)
    assert.same({ { { "B-x", "O" }, { "O" } }, { "7", "8" } }, { data.tags, data.groups })
    assert.same({ data.tokens[2] }, parse('{"tokens":["go"],"pos":[2]}', { like = data }).tokens)
    refuses('line 301: "pos" has 2 items, but "tokens" has 1', text:rep(150) .. '{"tokens":["a"],"pos":[1,2]}',
      { target = "tags" })
    data = parse('{"s":1,"w":"a","t":"x"}\n{"s":1,"w":"b","t":"y"}\n{"s":2,"w":"c","t":"x"}',
      { sequence = "s", target = "t" })
    assert.same({ { "a", "b" }, { "c" } }, data.tokens)
  end)
end)

describe("the command on JSON Lines", function()
  local folder = shell()
  local function record(row)
    return json.encode { id = row,
      request = { bytes = row % 2 * 900 + row % 50, method = row % 3 == 0 and "GET" or "PUT" },
      flags = { row % 2 == 1 and "tor" or "tls", row % 5 == 0 and "cached" or nil }, verdict = row % 2 }
  end

  it("certifies, in memory and as a stream, and then predicts, evaluates, monitors and describes", function()
    folder:write("log.jsonl.gz", gzip.packed(lines(600, record)))
    folder:write("new.jsonl", lines(40, function(row) return record(row + 600) end))
    for _, flags in ipairs { "", "--stream" } do
      folder.succeed("PACILE certify log.jsonl.gz --target verdict --output model.json " .. flags)
      local expected = "id,verdict\n" .. lines(40, function(row) return row + 600 .. "," .. row % 2 end)
      assert.equal(expected, folder.succeed("PACILE predict model.json new.jsonl --copy id"))
      assert.equal(expected, folder.succeed("cat new.jsonl | PACILE predict model.json - --copy id"))
    end
    assert.equal(0, json.decode(folder.succeed("PACILE evaluate model.json new.jsonl --json")).risk)
    folder.succeed("cat new.jsonl | PACILE monitor model.json -")
    assert.equal(40, json.decode(folder.succeed("PACILE describe new.jsonl --target verdict --json")).rows)
    assert.equal("1", (assert(pacile.load(folder:path("model.json"))):answer(json.decode(record(7)))))
  end)

  it("gives a model of one text its field, and not the line", function()
    folder:write("texts.csv", "msg,kind\n" .. ("love it so,good\nhate it so,bad\n"):rep(20))
    folder.succeed("PACILE certify texts.csv --target kind --text msg --output texts.json")
    folder:write("texts", '{"note":"love love love","msg":"hate"}\n{"note":"hate hate hate","msg":"love"}\n')
    assert.equal("kind\nbad\ngood\n", folder.succeed("PACILE predict texts.json - < texts"))
    folder:write("other", '{"a":"love","b":"hate"}\n')
    expect.contains(select(2, folder.run("PACILE predict texts.json other")), 'the text "msg" is not there')
  end)

  it("tags lists of tokens", function()
    folder:write("tags.jsonl", ('{"tokens":["Al","ran"],"tags":["B-x","O"]}\n'):rep(30))
    folder.succeed("PACILE certify tags.jsonl --target tags --output tags.json")
    assert.equal('{"tags":["B-x","O"],"tokens":["Al","ran"]}\n{"tags":[]}\n',
      folder.succeed([[printf '{"tokens":["Al","ran"]}\n{"tokens":[]}\n' | PACILE predict tags.json -]]))
  end)
end)

describe("a list of tags in JSON", function()
  it("is read alike in the first record and in later ones", function()
    local long = ("x"):rep(300)
    local lists = { '["a"]', '["a","b/é"]', '["say \\"a\\""]', '["back\\\\slash"]', "[]", '["a",7,null]',
      ('["%s"]'):format(long) }
    for _, list in ipairs(lists) do
      local data = assert(pacile.data.parse(('{"v":1,"t":%s}\n{"v":2,"t":["z"]}\n{"v":3,"t":%s}\n'):format(list, list),
        { tags = "t" }))
      assert.same(data.y:row(1), data.y:row(3))
    end
    refuses("an object", ('{"v":1,"t":["a"]}\n'):rep(300) .. '{"v":2,"t":{"a":1}}\n', { tags = "t" })
  end)
end)
