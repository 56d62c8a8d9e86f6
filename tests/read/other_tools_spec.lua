-- Files as other tools write them.
local expect = require "tests.support.expect"
local pacile = require "pacile"
local parsed = require "tests.support.parsed"
local scratch = require "tests.support.scratch"

local parse, read, rows, refuses, warns = parsed.text, parsed.case, parsed.rows, parsed.refuses, parsed.warns

local function tags_of(cell, separator)
  local data = parse('v,t\n1,"' .. cell:gsub('"', '""') .. '"\n2,~\n', { tags = "t", tag_separator = separator })
  local names = {}
  for label, name in ipairs(data.label_names) do
    names[#names + 1] = data.y:get(1, label) == 1 and name or nil
  end
  return names, data
end

describe("a list of tags", function()
  it("is read in each tool's spelling", function()
    local data = read("tag_spellings.csv", { tags = "tags" })
    assert.same({ "oak", "oak, old", "red maple" }, data.label_names)
    assert.same({ { 1, 1, 1, 1, 1, 0, 0 }, { 0, 0, 0, 0, 0, 1, 0 }, { 1, 1, 1, 1, 1, 0, 0 } }, rows(data.y:transpose()))
    assert.same({}, data.warnings)
  end)

  for cell, tags in pairs {
    ["[np.str_('a'), np.str_('b c')]"] = { "a", "b c" },
    ["array(['a', 'b'], dtype='<U1')"] = { "a", "b" },
    ["array([], dtype=object)"] = {},
    ["['a' 'b'\n 'c']"] = { "a", "b", "c" },
    ["[ 1 10]"] = { "1", "10" },
    ["[np.int64(3), np.int64(4)]"] = { "3", "4" },
    ["frozenset({'a'})"] = { "a" },
    ["('a',)"] = { "a" },
    ["(1, 2)"] = { "1", "2" },
    ['[u\'a\', "it\'s"]'] = { "a", "it's" },
    ["[b'caf\\xc3\\xa9', 'caf\\xe9']"] = { "café" },
    ["[b'caf\\xe9']"] = { "b'caf\\xe9'" },
    ['["\\ud83d\\ude00", "a\\/b", "a\\\\b"]'] = { "a/b", "a\\b", "😀" },
    ['{red,"dark, blue","a \\"b\\""}'] = { 'a "b"', "dark, blue", "red" },
    ['list("a", "b")'] = { "a", "b" },
    ['[1] "a" "b c"'] = { "a", "b c" },
    ["'a', 'b;c'"] = { "a", "b;c" },
    ["[C (language), red maple]"] = { "C (language)", "red maple" },
    ["(none)"] = { "(none)" },
    ["f(x); children's"] = { "children's", "f(x)" },
    ["[]"] = {}, ["()"] = {}, ["{}"] = {}, ["c()"] = {}, ["character(0)"] = {}, ["frozenset()"] = {},
  } do
    it("reads " .. cell:gsub("\n", " "), function()
      local found, data = tags_of(cell)
      assert.same({ tags, {} }, { found, data.warnings })
    end)
  end

  it("follows tag_separator, but not into quotes", function()
    assert.same({ "a", "b c" }, (tags_of("['a', 'b c']", "space")))
    assert.same({ "a,b", "c" }, (tags_of("a,b/c", "/")))
  end)

  it("is refused when it is broken, and a stray mark gets a warning", function()
    for _, cell in ipairs { "{red, blue", "['a', 'b]", '{"a": 1}', "['a' ... 'z']", ("["):rep(5000) } do
      expect.raises("the list is broken", tags_of, cell)
    end
    warns("looks like a piece of a list", (select(2, tags_of('a, b"'))))
  end)
end)

describe("a header", function()
  it("is not made of a row whose words recur in their columns", function()
    local data = read("all_text_no_header.csv", { target = -1 })
    assert.same({ 5, { "apple", "banana", "pepper" } }, { data:size(), data.class_names })
    warns("set header to true", data)
    local messages = "ham\tsee you at the station\nspam\twin a big prize now\nham\tare you at home yet\n"
    assert.equal(3, parse(messages, { target = 1 }):size())
    assert.equal(3, parse("spam\tmessage\n" .. messages, { target = 1 }):size())
  end)

  it("is taken with a warning where nothing tells, and without one where the names stand out", function()
    warns("set header to false", parse("a,b\nc,d\ne,f\n", { target = -1 }))
    assert.same({}, parse("colour,kind\n" .. ("red,a\nblue,b\n"):rep(2), { target = -1 }).warnings)
  end)

  it("is passed over where files were joined", function()
    local data = read("header_again.csv", { target = "kind" })
    assert.same({ 3, { "apple", "banana" } }, { data:size(), data.class_names })
    warns("line 4: this line repeats the header", data)
    assert.same({ { 1, 2 }, { 3, 4 } }, rows(parse('a,b\r\n1,2\r\n\u{FEFF}"a", "b"\n3,4\n').x))
    assert.same({ { 0, 1 } }, rows(parse("0,1\n0,1\n", { header = true }).x))
  end)

  it("may count from 0, as pandas's does", function()
    local data = read("numbered_header.csv", { target = -1 })
    assert.same({ 3, { "cat", "dog" }, { "0", "1" } }, { data:size(), data.class_names, data.feature_names })
    assert.same({ { 2, 3 } }, rows(parse("0,1\n2,3\n", { like = data }).x))
    assert.same({ "0", "1" }, parse(",0,1\n0,0.5,1.0\n1,2.5,3.5\n").feature_names)
    assert.equal(3, parse("0,1,cat\n0.5,0.2,cat\n0.1,0.9,dog\n", { target = -1 }):size())
    assert.equal(2, parse("0,1\n0.5,1.5\n0,1\n2.5,3.5\n"):size())
    assert.equal(3, parse("0,1\n1,1\n0,0\n"):size())
  end)

  it("may lack a cell for R's row names", function()
    local text = scratch.read("tests/fixtures/cases/r_table.txt")
    for _, form in ipairs { text, text:gsub(" ", ","), text:gsub(" ", "\t"), (text:gsub('"', "")) } do
      for _, target in ipairs { "kind", -1 } do
        local data = parse(form, { target = target })
        assert.same({ { "height" }, { 0.5, 7.5 }, { "herb", "tree" } },
          { data.feature_names, data.x:column(1), data.class_names })
      end
    end
    assert.same({ { 21, 6 }, { 22.8, 4 } }, rows(parse('"mpg" "cyl"\n"Mazda RX4" 21 6\n"Datsun" 22.8 4\n').x))
    assert.same({ "a", "b", "c" }, parse("Weather, by city\na,b,c\n1,2,3\n4,5,6\n").feature_names)
  end)
end)

describe("a stray quote", function()
  it("is text with quote = false, which like remembers", function()
    local data = read("stray_quotes.tsv", { target = "keep", quote = false })
    assert.same({ 1, 2, 3, 4 }, data.x:column(4))
    assert.equal('note="open the box', data.feature_names[1])
    assert.equal(4, read("stray_quotes.tsv", { like = data }):size())
  end)

  it("never merges rows in silence", function()
    expect.fails("a quote spans lines 2 to 4, though each could be a row; set quote to false",
      pacile.data.read("tests/fixtures/cases/stray_quotes.tsv", { target = "keep" }))
    assert.equal(2, read("stray_quotes.tsv", { target = "keep", quote = true }):size())
    refuses("lines 2 to 3", 'a,b\n1,"x\n2,y"\n')
    warns("lines 2 to 3 are read as one row", parse('a,b\n1,"dear Al\nwell, no"\n'))
    refuses("set quote to false", 'a,b\n1,"x" y\n')
  end)

  it("is text between tabs where it can't be a quote", function()
    local text = 'y\tt\na\t"so" he said\nb\t"open\na\tshut"\nb\t"a ""b"""\na\t"last\n'
    local data = parse(text, { target = "y", text = "t" })
    assert.same({ '"so" he said', '"open', 'shut"', 'a "b"', '"last' }, data.texts)
    warns("read as plain text", data)
    assert.equal(2, parse('y\tt\na\t"open\nb\tx\n', { target = "y", text = "t" }):size())
    refuses("after a closing quote", text, { target = "y", text = "t", quote = true })
  end)
end)

describe("codes that look like numbers", function()
  it("merge with a warning, unless they are categorical", function()
    warns('"3.1" and "3.10" are read as one number', read("section_codes.csv", { target = "section" }))
    local apart = read("section_codes.csv", { target = "section", categorical = "section" })
    assert.same({ { "3.1", "3.10", "3.2" }, {} }, { apart.class_names, apart.warnings })
    assert.same({ 1, 2, 3 }, read("section_codes.csv", { like = apart }).y:column(1))
    assert.equal(4, #read("section_codes.csv", { categorical = "section" }).feature_names)
    local whole = parse("v,y\n1,1\n2,1.0\n", { target = "y", categorical = "y" })
    assert.same({ { "1" }, {} }, { whole.class_names, whole.warnings })
  end)

  it("keep a comma that is no decimal mark", function()
    assert.same({ "2,3", "4" }, parse("y\tv\n2,3\t1\n4\t0.5\n", { target = "y" }).class_names)
    assert.same({ "1,2,3", "2,3" }, parse("v\ty\n1\t2,3\n2\t1,2,3\n", { target = "y" }).class_names)
    assert.same({ "2,3" }, parse("2,3 1:1\n", { target = "labels" }).class_names)
    assert.same({ "2.3" }, parse("v;y\n0,5;2,3\n", { target = "y" }).class_names)
    warns('"2,3" is read as the number 2.3', parse("v\ty\n1\t2,3\n", { target = "y" }))
    refuses("set decimal", "v\tw\n0.5\t2,3\n")
    refuses("mixes numbers", "v\tw\n1\t2,3\n1\t1,2,3\n")
  end)
end)

describe("truth values", function()
  local model = pacile.learner.ridge {}:fit(read("bool_train.csv", { target = "plan" }))
  local function plans(data)
    local names = model:predict(data):column(1)
    for row, class in ipairs(names) do
      names[row] = model.class_names[class]
    end
    return names
  end

  it("are found again as 1 and 0", function()
    local later = read("bool_predict.csv", { like = model })
    assert.same({ { "gold", "basic" }, {} }, { plans(later), later.warnings })
    assert.same({ "gold", "basic", "gold" }, plans(parse("w,member\n2,1.0\n2,F\n2,yes\n", { like = model })))
    assert.same({ "gold", "basic" }, { model:answer { w = 2, member = 1 }, (model:answer { w = 2, member = false }) })
    local classes = parse("v,y\n1,True\n2,False\n", { target = "y" })
    assert.same({ 2, 1 }, parse("v,y\n1,1\n2,0\n", { like = classes }).y:column(1))
    warns("new category", parse("s\n0\n", { like = parse("s,v\nf,1\nm,2\nf,3\n", { ignore = "v" }) }))
  end)

  it("leave a line of separators a row, when there are no answers to read", function()
    local found = plans(read("empty_row.csv", { like = model }))
    assert.same({ 3, "gold", "basic" }, { #found, found[1], found[3] })
    warns("lines of only separators", read("empty_row.csv"))
    warns("line 2: every feature is missing", parse("a,b\n-,-\n1,2\n"))
  end)
end)

describe("ARFF as Weka splits it", function()
  local function arff(values, body)
    return parse(("@relation r\n@attribute v numeric\n@attribute c %s\n@data\n%s"):format(values, body),
      { target = "c" })
  end

  it("takes spaces and commas alike, and a comment straight after a value", function()
    local data = read("weka_loose.arff", { target = "kind" })
    assert.same({ { { 1, 2 }, { 3, 4 }, { 5, 0 } }, { 1, 2, 2 }, { "cat", "dog" } },
      { rows(data.x), data.y:column(1), data.class_names })
    local loose = arff("{a b,c}", ",1 ,, a\n2\t'b'{2}\n{0,3,1,c}\n{0 4 1 b}% d\n5,c {2}\n")
    assert.same({ { 1, 2, 3, 4, 5 }, { 1, 2, 3, 2, 3 } }, { loose.x:column(1), loose.y:column(1) })
    assert.same({ "0", "1" }, arff("{0,1,}", "1,1\n").class_names)
    warns("starts a comment", arff("numeric", "1,50% of it\n"))
  end)

  it("reads many sparse rows that mix both", function()
    assert.equal(9000, arff("{a,b}", ("{0 1 1 b}\n{0,2,1,a}\n3,a\n"):rep(1500)).x:sum())
  end)

  it("keeps apart values that differ in quoted spaces", function()
    for _, declared in ipairs { "{' a',a}", "string" } do
      local data = arff(declared, "1,a\n2,' a'\n")
      assert.same({ { " a", "a" }, { 2, 1 } }, { data.class_names, data.y:column(1) })
    end
    assert.same({ "a", "b" }, arff("{' a',' b'}", "1,' a'\n2,b\n").class_names)
    assert.same({ "a" }, arff("string", "1,' a'\n").class_names)
  end)

  it("still reads the bare spaces and percent signs of other writers", function()
    local data = arff("{partly cloudy, clear}", "1,partly cloudy\n{0 2,1 clear}\n{1 partly cloudy}\n")
    assert.same({ { "partly cloudy", "clear" }, { 1, 2, 1 } }, { data.class_names, data.y:column(1) })
    assert.same({ 2, 1 }, arff("{10%,20%}", "1,20%\n2 10%\n").y:column(1))
    assert.same({ "20%" }, arff("string", "1,20%\n").class_names)
    assert.same({ 2, 1 }, arff("{10%,'a,b'}", "1 'a,b'\n2 10% % c,d\n").y:column(1))
    assert.same({ "a,b", "c" }, parse("@relation r\n@attribute n {5%,10%}\n@attribute c string\n@data\n"
      .. "5% 'a,b'\n10% c\n", { target = "c" }).class_names)
    assert.same({ "San Jose" }, arff("{San Jose}", "1,San Jose\n").class_names)
  end)
end)
