-- Columns of free text, of quantities and of dates.
local expect = require "tests.support.expect"
local json = require "tests.support.json"
local pacile = require "pacile"
local parsed = require "tests.support.parsed"
local public_sets = require "tests.support.public_sets"
local schema = require "pacile.data.schema"
local scratch = require "tests.support.scratch"

local parse, rows, refuses, warns = parsed.text, parsed.rows, parsed.refuses, parsed.warns

local function lines(header, count, line)
  local all = { header }
  for row = 1, count do
    all[#all + 1] = line(row)
  end
  return table.concat(all, "\n")
end

-- What a loaded model has of a data set.
local function remembered(data)
  local model, columns = {}, json.decode(json.encode(schema.of(data)))
  assert(schema.validate(columns))
  schema.attach(model, columns)
  return model
end

local function assert_batches_agree(text, options)
  local path = scratch.folder():write("data.txt", text)
  local whole, batches = assert(pacile.data.read(path, options)), {}
  options.rows = 7
  for batch in assert(pacile.data.batches(path, options)) do
    batches[#batches + 1] = batch
  end
  assert.equal((whole:size() + 6) // 7, #batches)
  assert.same(parsed.content(whole), parsed.content(pacile.data.concat(batches)))
  return whole
end

describe("free text", function()
  local MIXED = 'size,note,y\n1,"the  box, open\nagain",a\n2,NA,b\n3,42,a\n4,,b\n5,one more of these notes,b\n'
    .. "6,and this is the very last of them,a\n"

  it("is kept as it is written, beside x", function()
    local data = parse(MIXED, { text = "note", target = "y" })
    assert.same({ "the  box, open\nagain", "NA", "42", "" }, { table.unpack(data.texts, 1, 4) })
    assert.same({ { "size" }, {} }, { data.feature_names, data.warnings })
    assert.same({ a = { "p" }, b = { "q" } }, parse("a,v,b\np,1,q\n", { text = { "a", -1 } }).texts)
    local arff = "@relation r\n@attribute t string\n@attribute v real\n@data\n'it\\'s',1\n?,2\n'?',3\n{1 4}\n{0 x}\n"
    assert.same({ "it's", "", "?", "", "x" }, parse(arff, { text = "t" }).texts)
    refuses("can't be in text", MIXED, { text = "y", target = "y" })
  end)

  it("needs no option, alone or beside other features", function()
    local alone = parse(MIXED, { target = "y", ignore = "size" })
    assert.same(parse(MIXED, { text = "note" }).texts, alone.texts)
    assert.same({ 6, 0 }, { alone.x:shape() })
    local beside = parse(MIXED, { target = "y" })
    assert.same({ alone.texts, { "size" } }, { beside.texts, beside.feature_names })
    assert.equal(2, #parse("t,y\n我今天很想去北京,a\n明天会不会下雨呢,b\n", { target = "y" }).texts)
  end)

  it("is found beside an identifier, also in batches and without a header", function()
    local function row(number)
      return ("this is message number %d\t%d,%d\tk%d"):format(number, number % 3, 3 + number % 2, number)
    end
    local data = assert_batches_agree(lines(nil, 20, row), { tags = 2 })
    assert.same({ 20, 5 }, { #data.texts, #data.label_names })
    local later = parse(row(21), { like = remembered(data) })
    assert.same({ { "this is message number 21" }, { { 1, 0, 0, 0, 1 } } }, { later.texts, rows(later.y) })
  end)

  it("follows like by name or by position", function()
    local like = remembered(parse("t,v,y\nx,1,a\n", { text = "t", target = "y" }))
    for _, text in ipairs { "v,t\n2,hello\n", "hello,2.5\n", "hello,2.5,a\n" } do
      assert.same({ "hello" }, parse(text, { like = like }).texts)
    end
    refuses('the text "t" is not there', "v,y\n1,a\n", { like = like })
    refuses('the text "t" is not there', "1 1:2\n", { like = like })
  end)

  it("may come as bare lines to a model of one text", function()
    local like = remembered(parse("t,y\nx,a\n", { text = "t", target = "y" }))
    assert.same({ 'well, "hi"', "# 2" }, parse('well, "hi"\n# 2\n', { like = like }).texts)
    assert.same({ "well, hi" }, parse('id,t\n1,"well, hi"\n', { like = like }).texts)
    local made = pacile.data.new { texts = { "x" }, y = { 1 }, class_names = { "a" } }
    assert.same({ "hi" }, parse("id,text\n1,hi\n", { like = made }).texts)
  end)

  local sms = public_sets.folder and io.open(public_sets.path("text/sms.tsv"))
  local it_with_sms = sms and sms:close() and it or pending
  it_with_sms("reads every line of the SMS collection", function()
    local data = assert(pacile.data.read(public_sets.path("text/sms.tsv"), { target = 1 }))
    assert.same({ 5574, { "ham", "spam" } }, { #data.texts, data.class_names })
  end)
end)

describe("fastText's lines", function()
  it("are texts with sets of labels", function()
    local data = parsed.case("fasttext.txt")
    assert.same({ "green leaves in boiling water", "cold pressed apples", "iced with lemon and mint" }, data.texts)
    assert.same({ { "hot", "juice", "tea" }, { { 1, 0, 1 }, { 0, 1, 0 }, { 0, 0, 1 } } },
      { data.label_names, rows(data.y) })
    local later = parse("mint __label__tea and a__label__b\n", { like = remembered(data) })
    assert.same({ { "mint and a__label__b" }, { { 0, 0, 1 } } }, { later.texts, rows(later.y) })
    warns("stays in the text", later)
    assert.same({ "a" }, parse("__label__a\u{A0}b c\n").class_names)
    assert.same({ "__label__a" }, parse("__label__a,1.5\n", { target = 1 }).class_names)
    assert.is_nil(parse("just words\n", { like = data }).y)
  end)

  it("have classes if every line has one label, unless tags are asked for", function()
    local text = lines(nil, 20, function(row) return ("__label__c%d some words"):format(row // 8) end)
    local data = assert_batches_agree(text, {})
    assert.same({ "c0", "c1", "c2" }, data.class_names)
    assert.same({ 3 }, parse("__label__c2 x\n", { like = data }).y:column(1))
    assert.is_nil(parse(text, { tags = "labels" }).class_names)
  end)
end)

describe("quantities", function()
  local function priced(count, price)
    return lines("v,price", count, function(row) return row .. "," .. price(row) end)
  end
  local function halves(row)
    return row / 2
  end

  it("are named by quantity, and found again by like", function()
    local data = parse('a,v,b\n1,2,"$3,000.5"\n4,5,6\n', { quantity = { "a", -1 } })
    assert.same({ { "a", "b" }, { { 1, 3000.5 }, { 4, 6 } } }, { data.quantity_names, rows(data.y) })
    local later = parse("b,v,a\n7,8,9\n", { like = remembered(data) })
    assert.same({ { "a", "b" }, { { 9, 7 } } }, { later.quantity_names, rows(later.y) })
    assert.is_nil(parse("v\n8\n", { like = data }).y)
    assert.same({ 2.5, -7 }, parse("2.5 1:1\n-7 2:1\n", { quantity = "labels" }).y:column(1))
    refuses('line 2, column 2 ("y"): a quantity must be a number, not "yes"', "v,y\n1,yes\n", { quantity = "y" })
    refuses("no row has an answer", "v,y\n1,\n", { quantity = "y" })
    expect.raises("not both target and quantity", pacile.data.parse, "", { target = 1, quantity = 2 })
  end)

  it("are what a target with over 20 numbers is, if some are fractions", function()
    assert.equal(20, #parse(priced(20, halves), { target = "price" }).class_names)
    assert.equal(21, #parse(priced(21, halves), { target = "price", categorical = "price" }).class_names)
    local data = assert_batches_agree(priced(21, halves), { target = "price" })
    assert.same({ { "price" }, 115.5 }, { data.quantity_names, data.y:sum() })
    warns("read as a quantity", data)
    assert.same({ 3 }, parse("v,price\n1,3\n", { like = data, target = "price" }).y:column(1))
    local long = parse(priced(20000, halves), { target = "price" })
    assert.same(long.x:column(1), (long.y * 2):column(1))
  end)

  it("leave whole numbers classes, with a warning above 50", function()
    assert.same({}, parse(priced(50, tostring), { target = "price" }).warnings)
    warns("name the column in quantity", parse(priced(51, tostring), { target = "price" }))
  end)

  it("leave classes that a later word shows to be such", function()
    local text = priced(12000, function(row) return halves(row % 30) end) .. "\n0,V45"
    assert.equal(31, #parse(text, { target = "price" }).class_names)
  end)
end)

describe("dates", function()
  it("are read in any spelling that leaves no doubt", function()
    for _, cell in ipairs { "2024-02-17 15:00", "2024-2-17 15:00:00", "2024-02-17 3:00:00 PM", "17.02.2024 15:00",
      "17/02/2024 15:00", "2/17/24 3:00pm", "17-Feb-2024 15:00:00.25", "17/Feb/2024:15:00:00 +0000",
      "Sat, 17 Feb 2024 15:00:00 GMT", "February 17, 2024, 3:00 PM" } do
      local data = parse('at,v\n"' .. cell .. '",1\n,2\n')
      assert.same({ { 19770.625, 2, 6, 15, 1 }, { "?", "?", "?", "?", 2 } }, rows(data.x), cell)
      assert.same({ 19770.625, 2, 6, 15, 3 }, parse('v,at\n3,"' .. cell .. '"\n', { like = remembered(data) }).x:row(1))
    end
  end)

  it("are only an hour where they are a time of day", function()
    for _, cells in ipairs { "19:15\n7:30", "7:15:00 PM\n7:30:00 AM" } do
      local data = parse("at\n" .. cells, { header = true })
      assert.same({ { "at.hour" }, { 19.25, 7.5 } }, { data.feature_names, data.x:column(1) })
    end
  end)

  it("need date_format where the day could be the month", function()
    local text = "at,v\n01/02/2024,1\n"
    refuses('set date_format to "%d/%m/%Y" or "%m/%d/%Y"', text)
    assert.equal(2, parse(text, { date_format = "%d/%m/%Y" }).x:get(1, 2))
    assert.equal(1, parse(text, { date_format = "%m/%d/%Y" }).x:get(1, 2))
    assert.same({ "at=01/02/2024", "v" }, parse(text, { categorical = "at" }).feature_names)
    assert.same({ 19770.625, 2, 6, 15, 1 }, parse("at,v\n17022024T15h,1\n", { date_format = "%d%m%YT%Hh" }).x:row(1))
    expect.raises("strptime", pacile.data.parse, text, { date_format = "%j" })
  end)

  it("are still dates beside a stray word, which is refused", function()
    for _, stray in ipairs { 1, 20 } do
      refuses('"soon" is not a date', lines("at,v", 20, function(row)
        return (row == stray and "soon" or ("2024-01-%02d"):format(row)) .. ",1"
      end))
    end
  end)

  it("are not what versions, scores and codes are", function()
    for _, cell in ipairs { "1.2.10", "2:1", "45:30", "2024-13-45", "12-34-5678", "2011-12" } do
      assert.same({ "c=" .. cell, "v" }, parse("c,v\n" .. cell .. ",1\n").feature_names)
    end
  end)

  it("become their time, month and weekday", function()
    local data = parsed.case("dates.csv", { target = "late" })
    assert.same({ "day.time", "day.month", "day.weekday", "rain" }, data.feature_names)
    assert.same({ { 19727, 1, 5, 1 }, { 19727, 1, 5, 2 }, { 19760, 2, 3, 3 }, { 19791, 3, 6, 3 } }, rows(data.x))
    for _, text in ipairs { "rain,day\n1,2024-01-05\n2,\n", "2024-01-05,1.0\nNaT,2\n" } do
      assert.same({ { 19727, 1, 5, 1 }, { "?", "?", "?", 2 } }, rows(parse(text, { like = remembered(data) }).x))
    end
  end)

  it("agree with the C library's calendar", function()
    local expected, rng = {}, pacile.rng(1)
    local text = lines("at", 2000, function(row)
      local time = math.floor(rng:normal(1, 1):get(1, 1) * 4e9)
      local date = os.date("!*t", time)
      expected[row] = { time / 86400, date.month, (date.wday + 5) % 7 + 1, time % 86400 / 3600 }
      return os.date("!%Y-%m-%dT%H:%M:%SZ", time)
    end)
    assert.same(expected, rows(assert_batches_agree(text, { dates = 1 }).x))
  end)

  it("keep the writer's clock for all but the time", function()
    local text = "at\n1970-01-01 00:30:00.25+01:00\n19691231T2330\n1969-12-31T18:00-0530\n"
    assert.same({ { -1 / 48, 1, 4, 0.5 }, { -1 / 48, 12, 3, 23.5 }, { -1 / 48, 12, 3, 18 } },
      rows(parse(text, { dates = "at" }).x))
  end)

  it("are refused unless they exist", function()
    for _, cell in ipairs { "2023-02-29", "2024-13-01", "2024-01-01T25:00", "2024-01-01x", "5" } do
      refuses('line 2, column 1 ("at"): "' .. cell .. '" is not a date', "at\n" .. cell, { dates = "at" })
    end
  end)

  it("follow the pattern of an ARFF header", function()
    for pattern, cell in pairs { [""] = "2024-02-07T15:00:00", ["'yyyy-dd-MM HH'"] = "2024-07-02 15",
      ['"EEE, d MMM yy \'at\' h:mm a"'] = "Wed, 7 Feb 24 at 3:00 PM", ["ddMMyyyyHH"] = "0702202415" } do
      local text = ("@relation r\n@attribute at date %s\n@data\n'%s'\n{}\n"):format(pattern, cell)
      assert.same({ { 19760.625, 2, 3, 15 }, { 0, 1, 4, 0 } }, rows(parse(text, { dates = "at" }).x))
    end
    refuses("can't be read", "@relation r\n@attribute at date ww\n@data\n5\n", { dates = "at" })
  end)

  it("may be given to a saved model by name", function()
    local data = parse(lines("day,y", 28, function(row)
      return ("2024-01-%02d,%s"):format(row, (row - 1) % 7 >= 4 and "late" or "early")
    end), { target = "y", dates = "day" })
    local model = assert(pacile.decode(pacile.learner.ridge {}:fit(data):encode()))
    assert.same({ "early", "late" }, { model:answer { day = "2024-01-15" }, (model:answer { day = "2024-01-21" }) })
    expect.raises("must be a date", model.answer, model, { day = "soon" })
  end)
end)
