#include "test/cel/expressions.h"

namespace gpuscale::test {
namespace {

TEST(CelSyntax, ReadsEveryFormOfNumber) {
  expectTrue({
      "0x1F == 31 && 0xffu == 255U && 007 == 7",
      "1e3 == 1000.0 && .5 == 0.5 && 2.5E-1 == 0.25 && 1e+2 == 100.0",
      "-9223372036854775808 < 9223372036854775807",
      "18446744073709551615u > 0u && -0x10 == -16",
  });
  expectCompileErrors({
      {"9223372036854775808 > 0", "out of the range of an int"},
      {"18446744073709551616u > 0u", "does not fit in 64 bits"},
      {"1e999 > 0.0", "out of the range of a double"},
      {"1. > 0.0", "expected the name of a field"},
      {"-1u == 1u", "no such overload: -uint"},
  });
}

TEST(CelSyntax, ReadsEveryFormOfString) {
  expectTrue({
      R"("a" == 'a' && """a"b""" == '''a"b''' && "" == '')",
      R"(r'\d' == '\\d' && R"\n".size() == 2 && r'''\''' == '\\')",
      R"('\x41\X41\101\u0041\U00000041' == 'AAAAA')",
      R"('\xe9' == 'é' && '\u20ac' == '€' && '\U0001F600' == '😀')",
      R"('\a\b\f\n\r\t\v\?\`\'\"' == '\007\010\014\012\015\011\013?`\047"')",
  });
  expectCompileErrors({
      {R"('a\d' == '')", "column 3: unknown escape"},
      {R"('\u12' == '')", "expected 4 hexadecimal digits"},
      {R"('\ud800' == '')", "not a Unicode character"},
      {"'é' == 'b", "column 8: the string does not end"},
  });
}

TEST(CelSyntax, BindsOperatorsInTheUsualOrder) {
  expectTrue({
      "1 + 2 * 3 == 7 && (1 + 2) * 3 == 9",
      "10 - 4 - 3 == 3 && 24 / 4 / 2 == 3 && 2-1 == 1",
      "true || false && false",
      "1 < 2 == true && 1 + 1 in [2]",
      "(false ? 1 : true ? 2 : 3) == 2",
      "!!true && !!!false && --1 == 1 && -(1 + 1) == -2",
      "[1, 2,] == [1, 2] && {'a': 1,} == {'a': 1} // A comment.",
  });
}

TEST(CelSyntax, SaysWhereAndWhatWasExpected) {
  expectCompileErrors({
      {"device.driver ==", "column 17: expected a value, found the end"},
      {"device.driver = 'a'", R"(column 15: unexpected "="; did you mean "=="?)"},
      {"true & true", R"(did you mean "&&"?)"},
      {"true and true", R"(column 6: expected an operator or the end, found "and")"},
      {"(true", R"x(column 6: expected ")", found the end)x"},
      {"[1 2] == []", R"(column 4: expected "," or "]", found "2")"},
      {"true ? true", R"(expected ":")"},
      {"“a” == 'a'", R"(column 1: unexpected character "“")"},
      {"[1].all(if, true)", R"("if" is a reserved word)"},
  });
}

TEST(CelOperators, FailRatherThanOverflow) {
  expectTrue({
      "-7 / 2 == -3 && -7 % 2 == -1 && 7u % 4u == 3u && 1.0 / 0.0 > 1e308",
      "4294967296u * 4294967295u == 18446744069414584320u",
  });
  expectRunTimeErrors({
      {"9223372036854775807 + 1 > 0", "integer overflow"},
      {"-9223372036854775808 - 1 < 0", "integer overflow"},
      {"-(-9223372036854775808) > 0", "integer overflow"},
      {"-9223372036854775808 / -1 > 0", "integer overflow"},
      {"-9223372036854775808 % -1 == 0", "integer overflow"},
      {"18446744073709551615u * 18446744073709551615u > 0u", "integer overflow"},
      {"0u - 1u > 0u", "integer overflow"},
      {"1 / 0 == 0", "division by zero"},
      {"1 % 0 == 0", "division by zero"},
  });
}

TEST(CelOperators, OrderNumbersOfDifferentTypes) {
  expectTrue({
      "1 < 1.5 && 2u > 1 && -1 < 0u && 2.0 >= 2u && 2 <= 2.0",
      "9223372036854775807 < 9223372036854775808u",
      "dyn(1) == 1.0 && dyn(1u) == 1 && dyn(1) in [1.0] && {1: 'a'}[dyn(1u)] == 'a'",
      "'a' < 'b' && 'z' < 'é' && false < true",
  });
  expectFalse({
      "dyn(1) == 'a'",
      "dyn(null) == false",
      "0.0 / 0.0 == 0.0 / 0.0",
  });
  expectCompileErrors({
      {"1 == 1.0", "no such overload: int == double; convert one side"},
      {"1 + 1u > 0", "no such overload: int + uint"},
  });
  expectRunTimeErrors({
      {"dyn(1) * 1.5 > 0.0", "no such overload: int * double"},
      {"dyn('a') < 1", "no such overload: string < int"},
      {"0.0 / 0.0 < 1.0", "NaN has no order"},
  });
}

TEST(CelOperators, AbsorbAnErrorThatCannotChangeTheResult) {
  expectTrue({
      "1 / 0 == 0 || true",
      "true || 1 / 0 == 0",
      "dyn('a') || false || true",
      "true ? true : 1 / 0 == 0",
      "[0, 1].exists(x, 1 / x == 1)",
      "cel.bind(x, 1 / 0, true)",
      "cel.bind(a, 1, [0].all(x, 1 / x > 0) || cel.bind(b, 2, a + b == 3))",
  });
  expectFalse({
      "1 / 0 == 0 && false",
      "[0, 1].all(x, 1 / x == 0)",
  });
  expectRunTimeErrors({
      {"1 / 0 == 0 && true", "division by zero"},
      {"false || 1 / 0 == 0 || [1][1] == 0", "division by zero"},
      {"dyn(1) && true", "expected bool, found int"},
      {"dyn(1) ? true : true", "expected bool, found int"},
      {"[1, 0].exists_one(x, 1 / x == 1)", "division by zero"},
      {"cel.bind(x, 1 / 0, x == 1)", "division by zero"},
  });
}

TEST(CelOperators, IndexListsAndMaps) {
  expectTrue({
      "[1, 2][1] == 2 && [1, 2][dyn(1u)] == 2 && [1, 2][dyn(1.0)] == 2",
      "{'a': 1}.a == 1 && {true: 1}[true] == 1 && {'a': {'b': 2}}['a'].b == 2",
      "2 in [1, 2] && 'a' in {'a': 1} && !(3 in [])",
      "[1] + [2] == [1, 2] && [] + ['a'] == ['a']",
      "{'a': 1, 'b': 2} == {'b': 2, 'a': 1} && [1, 2] != [2, 1]",
      "size([1, 2]) == 2 && {'a': 1}.size() == 1",
  });
  expectRunTimeErrors({
      {"[1, 2][2] == 0", "index 2 is out of range: [1, 2] has 2 elements"},
      {"[1, 2][-1] == 0", "index -1 is out of range"},
      {"[1, 2][dyn(0.5)] == 0", "expected int, found double"},
      {"{'a': 1}.b == 0", R"(no such key: "b" in {'a': 1})"},
      {"dyn(1).a == 0", "in dyn(1), which is int"},
  });
}

TEST(CelMacros, RunOverElementsAndKeys) {
  expectTrue({
      "[1, 2].all(x, x > 0) && [].all(x, false) && ![].exists(x, true)",
      "[1, 2].exists_one(x, x == 2) && ![2, 2].exists_one(x, x == 2)",
      "[1, 2, 3].map(x, x * 2) == [2, 4, 6]",
      "[1, 2, 3].map(x, x > 1, string(x)) == ['2', '3']",
      "[1, 2, 3].filter(x, x != 2) == [1, 3]",
      "{'a': 1}.map(k, k + k) == ['aa']",
      "[[1], [2]].all(x, x.all(x, x > 0) && x.size() == 1)",
      "cel.bind(device, 1, cel.bind(device, device + 1, device == 2))",
  });
  expectCompileErrors({
      {"[1].all(x, true) && x > 0", R"(unknown variable "x")"},
      {"[1].all(1, true)", "expected a name, as in list.all(name, condition)"},
      {"[1].exists(true)", "expected list.exists(name, condition)"},
      {"[1].all(x, x)", "expected bool, found int"},
      {"'a'.all(x, true)", "expected a list or a map, found string"},
      {"has(device.attributes['a'])", "expected has(a.field)"},
  });
}

TEST(CelChecker, RefusesWhatCouldNeverRun) {
  expectCompileErrors({
      {"device.name == 'a'",
       R"(column 8: device has no field "name"; expected one of: attributes,)"},
      {"has(device.drivr)", R"(did you mean "driver"?)"},
      {"devices.driver == 'a'", R"(unknown variable "devices"; did you mean "device"?)"},
      {"device.driver.startswith('a')", R"(did you mean "startsWith"?)"},
      {"cel.bnd(x, 1, true)", R"(did you mean "cel.bind"?)"},
      {"device.driver.charAt('a') == 'a'", "expected string.charAt(int)"},
      {"device.driver.a == 1", R"(string has no field "a")"},
      {"device['driver'] == 'a'", "expected a list or a map"},
      {"device.attributes[0] == {}", "expected string, found int"},
      {"device.driver", "the result must be a bool, not string"},
      {"device.driver == null", "no such overload: string == null"},
      {"1 in ['a']", "no such overload: int in list(string)"},
      {"[1, 'a'] == []", "column 5: expected int like the items before it, found string"},
      {"[1, dyn(2)] == []", "like the items before it"},
      {"{'a': 1, 'b': 'c'} == {}", "like the items before it"},
      {"(true ? 1 : 'a') == 1", "expected int, found string"},
      {"1 && true", "expected bool, found int"},
  });
  expectTrue({
      "[[], [1]].size() == 2 && [dyn(1), dyn('a')].size() == 2",
  });
}

TEST(CelChecker, NamesWhatOnlyKubernetesHas) {
  expectCompileErrors({
      {"duration('1s') > duration('0s')",
       "duration() is valid in Kubernetes but not supported here"},
      {"b'a' == b'a'", "a bytes literal is valid"},
      {"sets.contains([1], [1])", "sets.contains() is valid"},
      {"[1].all(i, x, x > i)", "all() with two variables is valid"},
      {"[1].transformList(i, x, x) == [1]", "transformList() is valid"},
      {"[2, 1].sort() == [1, 2]", "sort() is valid"},
      {"isIP('::1')", "isIP() is valid"},
      {"'%d'.format([1]) == '1'", "format() is valid"},
      {"format.uuid().validate('').hasValue()", "validate() is valid"},
      {"type(1) == int", "type() is valid"},
      {"int == int", "the type int as a value is valid"},
      {"google.protobuf.Int64Value{value: 1} == 1", "a message literal is valid"},
  });
}

}  // namespace
}  // namespace gpuscale::test
