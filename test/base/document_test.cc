#include <fmt/format.h>

#include "base/document/reader.h"
#include "base/document/text_file.h"
#include "base/document/writer.h"
#include "test/support/inputs.h"

namespace gpuscale::test {
namespace {

using namespace std::string_literals;

Document read(const std::string& text) {
  return readDocument(text, {.source = "f.yaml"});
}

std::string asJson(const std::string& text) {
  return toCompactJson(read(text).root);
}

std::string problemIn(const std::string& text) {
  return errorOf([&] { read(text); });
}

TEST(Yaml, MergeKeysYieldToOwnKeysAndToEarlierMerges) {
  EXPECT_EQ(at(read("a: &a {x: 1, y: 1}\nb: &b {y: 2, z: 2}\nc: {x: 3, <<: [*a, *b]}").root, "c"),
            R"({"x":"3","y":"1","z":"2"})");
}

TEST(Yaml, EmptyDocumentsArePassedOver) {
  EXPECT_EQ(asJson("---\n# nothing\n---\na: b\n---\n...\n"), R"({"a":"b"})");
  EXPECT_THAT(problemIn("a: b\n---\nc: d\n"), HasSubstr("f.yaml:3: expected one document"));
  EXPECT_THAT(problemIn("# only a comment\n"), HasSubstr("is empty"));
}

TEST(Yaml, WhatTheLibraryLetsThroughIsRefused) {
  EXPECT_EQ(problemIn("a: 1\nb: 2\na: 3\n"),
            "f.yaml:3: duplicate key \"a\", first given on line 1");
  EXPECT_THAT(problemIn("a: 1\nb: \"open\nc: 3\n"),
              HasSubstr("f.yaml:2: the quote that opens here"));
  EXPECT_THAT(problemIn("é: 1\nb: 'it''s\n"), HasSubstr("f.yaml:2: the quote that opens here"));
  EXPECT_THAT(problemIn(","), HasSubstr("not valid YAML"));
  EXPECT_THAT(problemIn("a: &a [*a]"), HasSubstr("contains itself"));
  EXPECT_THAT(problemIn(std::string(1000, '[') + std::string(1000, ']')),
              HasSubstr("nested more than 200"));
  EXPECT_THAT(problemIn("a: {{ .Values.a }}"), HasSubstr("unrendered {{ template }}"));
}

TEST(Yaml, ASyntaxErrorNamesItsLikelyCause) {
  EXPECT_THAT(problemIn("```yaml\na: b\n```"), HasSubstr("Markdown fence"));
  EXPECT_THAT(problemIn("a:\u00a0b\nc: d\n"), HasSubstr("no-break spaces"));
  EXPECT_THAT(problemIn("a: 1\n<<<<<<< HEAD\nb: 2\n=======\n"), HasSubstr("merge conflict"));
  EXPECT_THAT(problemIn("{{- if .Values.a }}\na: 1\n"), HasSubstr("`helm template`"));
  EXPECT_THAT(problemIn("a: {null: 1}"), HasSubstr("reads as null needs quotes"));
  EXPECT_THAT(problemIn("[a]: 1"), AllOf(HasSubstr("a plain key"), Not(HasSubstr("template"))));
}

TEST(Yaml, AQuoteThatRunsOnToTheNextIsNamedWhereItOpens) {
  EXPECT_EQ(problemIn("a: 1\nb: \"open\nc: 3\nd: \"four\"\n"),
            "f.yaml:2: the quote that opens here is not closed until line 4");
  EXPECT_THAT(problemIn("a: \"two\n  lines\"\nb: c: d\n"), HasSubstr("f.yaml:3: not valid YAML"));
}

TEST(Yaml, EndlessBracketsAreRefusedBeforeTheirEnd) {
  std::string text = "a: ";
  for (int i = 0; i < 1'000'000; ++i) text += "[b,";
  EXPECT_EQ(problemIn(text + "\"\\q\""), "f.yaml:1: nested more than 200 levels deep");
  EXPECT_THAT(read("a: '" + std::string(50'000, '[') + "'").root.find("a")->text(), SizeIs(50'000));
}

TEST(Yaml, EveryEscapeGivesUtf8) {
  EXPECT_EQ(read(R"("a\Nb\_c\xe9\u20ac é")").root.text(), "a\u0085b\u00a0cé€ é");
}

TEST(Yaml, AnAliasBombIsRefused) {
  std::string bomb = "a0: &a0 [x, x]\n";
  for (int i = 1; i < 40; ++i) bomb += fmt::format("a{0}: &a{0} [*a{1}, *a{1}]\n", i, i - 1);
  EXPECT_THAT(problemIn(bomb), HasSubstr("aliases expand to over"));
}

TEST(Json, NumbersKeepTheirTextAndErrorsTheirLine) {
  EXPECT_EQ(asJson("{\"a\": 12345678901234567890.5,\n\"b\": [true, null]}\n\n"),
            R"({"a":12345678901234567890.5,"b":[true,null]})");
  EXPECT_THAT(errorOf([] { readDocument("{\n\"a\": 1\n\"b\": 2}", {.source = "f.json"}); }),
              HasSubstr("f.json:3: not valid JSON"));
  EXPECT_THAT(errorOf([] { readDocument("{\"a\": [1,\n", {.source = "f.json"}); }),
              HasSubstr("not valid JSON"));
  EXPECT_EQ(asJson("// note\n{\"a\": 1,}"), R"({"a":1})");
  EXPECT_EQ(asJson("{flow: yaml}"), R"({"flow":"yaml"})");
}

TEST(Json, ACommentMayEndTheTextIfItIsClosed) {
  const auto inJson = [](const std::string& text) {
    return toCompactJson(readDocument(text, {.source = "f.json"}).root);
  };
  for (const char* end : {"\n/* a\n*/", " /* a */", "\n// a", " //", "\n/* a\n\n*/ // b\n"})
    EXPECT_EQ(inJson(std::string("{\"a\": /* x\n*/ 1}") + end), R"({"a":1})") << end;
  EXPECT_EQ(errorOf([&] { inJson("{}\n/*/\n{}"); }),
            "f.json:3: not valid JSON: a comment is never closed");
}

TEST(Json, ASyntaxErrorNamesItsLikelyCause) {
  EXPECT_EQ(problemIn("{\"a\": {\"b\": \"c},\n\"d\": {\"e\": 1}}"),
            "f.yaml:1: not valid JSON: syntax error; a quote on this line is never closed");
  EXPECT_THAT(problemIn(R"({"a": {{ .Values.a }}})"),
              AllOf(HasSubstr("not valid JSON"), HasSubstr("`helm template`")));
}

TEST(Json, TheItemsOfAListAreHandedOverOneAtATime) {
  std::vector<std::string> seen;
  readDocuments(R"({"items": [{"kind": "A"}, {"kind": "B"}], "kind": "List"} {"kind": "C"})",
                {.kubernetes = true},
                [&](const Document& document) { seen.push_back(toCompactJson(document.root)); });
  EXPECT_THAT(seen, ElementsAre(R"({"kind":"A"})", R"({"kind":"B"})",
                                R"({"items":[],"kind":"List"})", R"({"kind":"C"})"));
}

TEST(Json, ATextThatIsFreedAsItIsReadLosesNothing) {
  const std::string item = R"({"kind": "A", "padding": ")" + std::string(100'000, 'x') + "\"},";
  std::string text = R"({"items": [)";
  for (int i = 0; i < 60; ++i) text += item + (i % 30 == 0 ? "\n" : "");
  std::vector<std::size_t> sizes;
  const auto measure = [&](const Document& one) {
    sizes.push_back(Field(one)["padding"].string().size());
  };
  EXPECT_THAT(errorOf([&] { consumeDocuments(text + "\n?", {"f", nullptr, true}, measure); }),
              HasSubstr("f:4: not valid JSON"));
  EXPECT_EQ(sizes, std::vector<std::size_t>(60, 100'000));
}

TEST(Field, AnErrorNamesFileLineFieldAndExpectation) {
  const Document document = read("list:\n  - {size: 1}\n  - size: many\n    colour: red\n");
  const Field second = Field(document)["list"].items().at(1);
  EXPECT_EQ(errorOf([&] { std::ignore = second["size"].integer(0, 9); }),
            "f.yaml:3: list[1].size: expected a whole number from 0 to 9, got \"many\"");
  EXPECT_EQ(errorOf([&] { std::ignore = second["a"]["b"].string(); }),
            "f.yaml:3: list[1].a.b: missing; expected text");
  EXPECT_EQ(errorOf([&] { second.allowOnly({"size", "color"}); }),
            "f.yaml:4: list[1].colour: unknown key; did you mean \"color\"?");
}

TEST(Field, QuotesChangeNothingAndOctalIsNotGuessed) {
  const Document document = read("{a: '8', b: \"True\", c: no, d: 010}");
  const Field root(document);
  EXPECT_EQ(root["a"].integer(), 8);
  EXPECT_TRUE(root["b"].booleanOr(false));
  EXPECT_EQ(root["c"].string(), "no");
  EXPECT_THAT(errorOf([&] { std::ignore = root["d"].integer(); }), HasSubstr("octal"));
}

TEST(Writer, TextStaysText) {
  const Value value =
      Value::map({{"true", "8"}, {"a\"b", "x: y\n\x01</script>"}, {"n", "null"}, {"e", ""}});
  EXPECT_EQ(read(toJson(value)).root, value);
  EXPECT_EQ(read(toYaml(value)).root, value);
  EXPECT_THAT(toYaml(value), HasSubstr("\"true\": \"8\""));
}

TEST(MergePatch, LeavesUnknownEntriesOfAVanishedMapAlone) {
  EXPECT_EQ(toCompactJson(mergePatch(read("{same: 1, spec: {taints: [a]}, m: {x: 1, y: 1}}").root,
                                     read("{same: 1, m: {x: 1, y: 2}}").root)),
            R"({"spec":{"taints":null},"m":{"y":"2"}})");
}

TEST(TextFile, ReadsTheSameHoweverItWasSaved) {
  TempDir dir;
  for (const std::string& bytes : {"a: é\r\nb\r\n"s,
                                   "\xef\xbb\xbf"
                                   "a: é\nb\n"s,
                                   "a: é\n\ufeffb\n"s, "a: é\rb\r"s, "a: \xe9\nb\n"s,
                                   "\xff\xfe"
                                   "a\0:\0 \0\xe9\0\r\0\n\0b\0\n\0"s,
                                   "\0a\0:\0 \0\xe9\0\n\0b\0\n"s}) {
    EXPECT_EQ(readTextFile(dir.write("f", bytes)), "a: é\nb\n");
  }
  EXPECT_THAT(errorOf([&] { readTextFile(dir.write("f", "\x1f\x8b\x08\0\0"s)); }),
              HasSubstr("is not text"));
  EXPECT_THAT(errorOf([&] { readTextFile(dir.path()); }), HasSubstr("cannot be read"));
}

}  // namespace
}  // namespace gpuscale::test
