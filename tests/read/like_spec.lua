local pacile = require "pacile"
local parsed = require "tests.support.parsed"
local schema = require "pacile.data.schema"

local parse, rows, refuses, warns = parsed.text, parsed.rows, parsed.refuses, parsed.warns

describe("the option like", function()
  local train = parse("id,v,c,a,b\n1,1.5,red,1,0\n2,2.5,blue,0,1\n", { labels = -2 })
  local like = { like = train }

  it("matches features, categories and labels by name", function()
    local data = parse("b,C,extra,a,v,id\n1,red,x,0,7,9\n0,green,y,1,,10\n", like)
    assert.same({ { 7, 0, 1 }, { "?", 0, 0 } }, rows(data.x))
    assert.same({ { 0, 1 }, { 1, 0 } }, rows(data.y))
    assert.same(train.feature_names, data.feature_names)
    warns('line 3, column 2 ("C"): "green" is a new category', data)
    warns('("extra"): left out', data)
    assert.equal(2, #data.warnings)
  end)

  it("takes a file whose labels are all absent or all empty, and no other", function()
    assert.is_nil(parse("v,c\n1,red\n", like).y)
    assert.is_nil(parse("v,c,a,b\n1,red,?,\n", like).y)
    refuses('the label "b" is not there', "v,c,a\n1,red,1\n", like)
    refuses('line 3, column 4 ("b"): the label is missing', "v,c,a,b\n1,red,1,1\n1,red,1,\n", like)
  end)

  it("refuses absent features and text for numbers", function()
    refuses('the feature "v" is not there', "w,c\n1,red\n", like)
    refuses('"high" is not a number', "v,c\nhigh,red\n", like)
  end)

  it("crosses formats", function()
    local arff = "@relation r\n@attribute c {red,blue}\n@attribute v {0,1}\n@data\n{1 1}\n{0 blue}\n"
    assert.same({ { 1, 0, 1 }, { 0, 1, 0 } }, rows(parse(arff, like).x))
    assert.same({ { 0, 1, 1 } }, rows(parse("v,c\nyes,blue\n", { like = parse(arff) }).x))
    assert.same({ { 0, 1 } }, rows(parse("v,c,t\n1,red,b\n", { like = train, tags = "t" }).y))
  end)

  it("matches by position when a side has no names", function()
    local bare = parse("1.5,2,1\n3,4,0\n", { labels = -1 })
    assert.same({ { 1 } }, rows(parse("5,6.5,1\n", { like = bare }).y))
    assert.is_nil(parse("5,6.5\n", { like = bare }).y)
    refuses("4 columns for 2 features", "5,6.5,1,1\n", { like = bare })
    local made = pacile.data.new { x = { { 1, 2 } }, y = { 1 } }
    assert.same({ { 5, 6 } }, rows(parse("y,p,q\n1,5,6\n", { like = made, labels = 1 }).x))
  end)

  it("keeps the numbers of classes and tags", function()
    local classes = parse("v,y\n1,a\n2,b\n3,c\n", { target = "y" })
    assert.same({ 3, 2 }, parse("y,v\nc,1\nb,2\n", { like = classes }).y:column(1))
    assert.same({ 3, 4 }, parse("y,v\nc,1\nd,2\n", { like = classes }).y:column(1))
    assert.is_nil(parse("y,v\nd,2\n", { like = classes, ignore = "y" }).y)
    local tags = parse("v,t\n1,a;b\n2,c\n", { tags = "t" })
    assert.same({ { 0, 0, 1 }, { 0, 0, 0 } }, rows(parse("t,v\nc;new,1\n,2\n", { like = tags }).y))
    assert.is_nil(parse("v\n1\n", { like = tags }).y)
  end)

  it("takes whatever has a schema attached, also after JSON", function()
    local json, model = require "tests.support.json", {}
    local decoded = json.decode(json.encode(schema.of(train)))
    assert.is_true(schema.validate(decoded))
    schema.attach(model, decoded)
    assert.same({ { 4, 1, 0 } }, rows(parse("c,v\nblue,4\n", { like = model }).x))
  end)
end)
