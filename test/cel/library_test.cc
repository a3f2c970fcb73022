#include "test/cel/expressions.h"

namespace gpuscale::test {
namespace {

TEST(CelSelectors, ReadADevice) {
  expectTrue({
      "device.driver == 'gpu.nvidia.com' && device.attributes[device.driver].type == 'gpu'",
      "device.attributes['gpu.nvidia.com'].productName.lowerAscii().matches('a100|h100')",
      "cel.bind(a, device.attributes['gpu.nvidia.com'], a.index in [2, 3] && !a.mig)",
      "device.capacity['gpu.nvidia.com'].memory.compareTo(quantity('40Gi')) >= 0",
      "device.attributes['gpu.nvidia.com'].driverVersion.isGreaterThan(semver('550.0.0'))",
  });
  expectFalse({
      "device.attributes['gpu.nvidia.com'].mig",
      "device.attributes['gpu.nvidia.com'].index == '3'",
  });
  expectRunTimeErrors({
      {"device.attributes['gpu.nvidia.com'].index", "must be a bool, not int"},
      {"device.attributes['gpu.nvidia.com'].profile == '1g.10gb'",
       R"(no such key: "profile" in device.attributes['gpu.nvidia.com'])"},
  });
}

TEST(CelSelectors, SeeAnUnknownDomainAsEmpty) {
  expectTrue({
      "device.attributes['other'] == {} && device.capacity.other.size() == 0",
      "has(device.attributes.other) && device.attributes[?'other'].hasValue()",
      "device.attributes.map(domain, domain) == ['gpu.nvidia.com']",
  });
  expectFalse({
      "'other' in device.attributes",
      "has(device.attributes['other'].type)",
  });
  expectRunTimeErrors({
      {"device.attributes['other'].type == 'gpu'", R"(no such key: "type")"},
  });
}

TEST(CelConversions, ChangeTheTypeOrFail) {
  expectTrue({
      "int('-12') == -12 && int('+1') == 1 && int(-2.9) == -2 && int(3u) == 3",
      "uint('12') == 12u && uint(2.9) == 2u && uint(3) == 3u",
      "double('1e3') == 1000.0 && double(3) == 3.0 && double(3u) == 3.0",
      "string(-1) == '-1' && string(1u) == '1' && string(true) == 'true'",
      "string(2.0) == '2' && string(0.0001) == '0.0001' && string(123456.5) == '123456.5'",
      "string(1e6) == '1e+06' && string(0.00001) == '1e-05' && string(1.0 / 0.0) == '+Inf'",
      "bool('True') && bool('1') && !bool('f')",
  });
  expectCompileErrors({
      {"int('1.0') == 1", R"(column 5: cannot convert "1.0" to int)"},
      {"bool('yes')", R"(cannot convert "yes" to bool)"},
  });
  expectRunTimeErrors({
      {"int(device.driver) == 1", "cannot convert"},
      {"int(1e19 + 0.0) == 1", "cannot convert 1e+19 to int"},
      {"int(9223372036854775808u + 0u) == 1", "cannot convert"},
      {"uint(0 - 1) == 1u", "cannot convert -1 to uint"},
  });
}

TEST(CelStrings, CountCodePoints) {
  expectTrue({
      "'a€😀'.size() == 3 && size('') == 0",
      "'a€😀'.charAt(1) == '€' && 'a'.charAt(1) == ''",
      "'a€😀b'.substring(1, 3) == '€😀' && 'a€b'.substring(2) == 'b' && 'a'.substring(1) == ''",
      "'€a€a'.indexOf('a') == 1 && '€a€a'.indexOf('a', 2) == 3 && 'a'.indexOf('b') == -1",
      "'€a€a'.lastIndexOf('a') == 3 && '€a€a'.lastIndexOf('a', 2) == 1",
      "'ab'.indexOf('') == 0 && 'ab'.lastIndexOf('') == 2 && 'ab'.lastIndexOf('a', 2) == -1",
  });
  expectRunTimeErrors({
      {"'a€'.charAt(3) == ''", "index 3 is out of range"},
      {"'ab'.substring(-1) == ''", "index -1 is out of range"},
      {"'ab'.substring(2, 1) == ''", "ends before it starts"},
      {"'ab'.indexOf('a', -1) == 0", "index -1 is out of range"},
  });
}

TEST(CelStrings, AreSearchedCutAndJoined) {
  expectTrue({
      "'abc'.contains('bc') && 'abc'.startsWith('ab') && 'abc'.endsWith('') && !'a'.contains('b')",
      "'aÉz'.upperAscii() == 'AÉZ' && 'AÉZ'.lowerAscii() == 'aÉz'",
      R"(' \t\u00a0a b\n\u3000'.trim() == 'a b' && ' '.trim() == '')",
      "'aaa'.replace('a', 'bc') == 'bcbcbc' && 'aaa'.replace('aa', '') == 'a'",
      "'aaa'.replace('a', 'b', 2) == 'bba' && 'a'.replace('a', 'b', 0) == 'a'",
      "'a€'.replace('', '-') == '-a-€-' && ''.replace('', '-') == '-'",
      "'a,,b,'.split(',') == ['a', '', 'b', ''] && ''.split(',') == ['']",
      "'a,b,c'.split(',', 2) == ['a', 'b,c'] && 'a'.split(',', 0) == []",
      "'a€b'.split('') == ['a', '€', 'b'] && ''.split('') == []",
      "['a', 'b'].join() == 'ab' && ['', 'b'].join(', ') == ', b' && [].join('-') == ''",
      R"(strings.quote('a"\n') == r'"a\"\n"')",
  });
}

TEST(CelRegexes, SearchAnywhereInTheString) {
  expectTrue({
      "'a100'.matches('[0-9]+') && matches('A', '(?i)^a$') && '€'.matches('^.$')",
      R"('a12b3'.find(r'\d+') == '12' && 'a'.find('b') == '')",
      R"('a12b3'.findAll(r'\d+') == ['12', '3'] && 'a1b2'.findAll(r'\d', 1) == ['1'])",
      "'a€aa'.findAll('a*') == ['a', 'aa'] && '€b'.findAll('a*') == ['', '', '']",
      "'aa'.findAll('^a') == ['a'] && 'a'.findAll('a', 0) == []",
      "device.driver.matches('^' + 'gpu')",
  });
  expectCompileErrors({
      {"'a'.matches('[')", R"(column 13: "[" is not a valid regular expression)"},
      {"'a'.find('(?=a)') == ''", "not a valid regular expression"},
  });
  expectRunTimeErrors({
      {"'a'.matches(dyn(1))", "no such overload: string.matches(int)"},
      {"'a'.matches('[' + '')", "not a valid regular expression"},
  });
}

TEST(CelLists, AreSummedAndSearched) {
  expectTrue({
      "[1, 1, 2].isSorted() && !['b', 'a'].isSorted() && [].isSorted()",
      "[1, 2].sum() == 3 && [0.5, 1.0].sum() == 1.5 && [1u].sum() == 1u && [].sum() == 0",
      "[1.0].filter(x, false).sum() + 1.0 == 1.0",
      "[2, 1, 3].min() == 1 && [2, 3, 1].max() == 3 && ['b', 'a'].min() == 'a'",
      "[1, 2, 1].indexOf(1) == 0 && [1, 2, 1].lastIndexOf(1) == 2",
      "[1].indexOf(2) == -1 && [1].lastIndexOf(2) == -1",
  });
  expectCompileErrors({
      {"['a'].sum() == 'a'", "no such overload: list(string).sum()"},
  });
  expectRunTimeErrors({
      {"[1].filter(x, false).min() == 0", "an empty list"},
      {"[9223372036854775807, 1].sum() > 0", "integer overflow"},
      {"[dyn(1), dyn(1.0)].sum() > 0", "expected int, found double"},
  });
}

TEST(CelOptionals, StandForWhatMayBeMissing) {
  expectTrue({
      "device.attributes['other'].?type.orValue('none') == 'none'",
      "device.attributes['gpu.nvidia.com'][?'index'].value() == 3",
      "{'a': {'b': 1}}.?a.b == optional.of(1) && {'a': {'b': 1}}.?a.c == optional.none()",
      "[1][?0].hasValue() && ![1][?1].hasValue() && has({'a': {'b': 1}}.?a.b)",
      "optional.none().or(optional.of(2)).value() == 2",
      "optional.of(1).orValue(1 / 0) == 1 && optional.of(1).or([1][?1 / 0]).hasValue()",
      "optional.of(1).optMap(x, x + 1) == optional.of(2) && ![1][?1].optMap(x, 1 / 0).hasValue()",
      "optional.of([5]).optFlatMap(x, x[?0]) == optional.of(5)",
      "[?optional.of(1), ?optional.none(), 2] == [1, 2] && {?'a': optional.none()} == {}",
      "optional.ofNonZeroValue('a').hasValue()",
  });
  expectFalse({
      "[dyn(0), dyn(''), dyn(false)].exists(x, optional.ofNonZeroValue(x).hasValue())",
      "[dyn([]), dyn({}), dyn(null)].exists(x, optional.ofNonZeroValue(x).hasValue())",
  });
  expectCompileErrors({
      {"optional.of(1).orValue('a') == 1", "expected int, found string"},
      {"device.driver.orValue('a') == 'a'", "expected an optional, found string"},
  });
  expectRunTimeErrors({
      {"[1][?1].value() == 1", "the optional has no value"},
  });
}

TEST(CelQuantities, CompareByValue) {
  expectTrue({
      "quantity('1Gi') == quantity('1024Mi') && quantity('1G') != quantity('1Gi')",
      "quantity('1G').isLessThan(quantity('1Gi')) && quantity('1').isGreaterThan(quantity('999m'))",
      "quantity('1').compareTo(quantity('2')) == -1",
      "quantity('1k').compareTo(quantity('1e3')) == 0",
      "quantity('1').add(quantity('500m')).sub(2) == quantity('-0.5')",
      "quantity('1k').add(1).sub(quantity('2')).asInteger() == 999",
      "sign(quantity('-1m')) == -1 && sign(quantity('0')) == 0",
      "quantity('1500m').asApproximateFloat() == 1.5",
      "isQuantity('1Gi') && !isQuantity('1GB') && quantity('1Gi').isInteger()",
  });
  expectFalse({
      "quantity('1.5').isInteger() || quantity('1e30').isInteger()",
      "dyn(1) == quantity('1')",
  });
  expectCompileErrors({
      {"quantity('1') < quantity('2')", "no such overload: quantity < quantity; use compareTo()"},
      {"device.capacity['gpu.nvidia.com'].memory == '80Gi'",
       "no such overload: quantity == string"},
  });
  expectRunTimeErrors({
      {"quantity('1') == dyn(1)", "no such overload: quantity == int"},
      {"quantity('1GB') == quantity('1')", "expected a quantity such as"},
      {"quantity('1.5').asInteger() == 1", R"(cannot convert quantity("1500m") to int)"},
  });
}

TEST(CelSemvers, FollowTheStandardsOrder) {
  expectTrue({
      "semver('1.10.0').isGreaterThan(semver('1.9.0'))",
      "semver('1.0.0-rc.1').isLessThan(semver('1.0.0'))",
      "semver('1.0.0-rc.2').compareTo(semver('1.0.0-rc.10')) == -1",
      "semver('1.0.0-rc').isLessThan(semver('1.0.0-rc.0'))",
      "semver('1.0.0-a').compareTo(semver('1.0.0-99')) == 1",
      "semver('1.0.0+a') == semver('1.0.0+b')",
      "cel.bind(v, semver('1.2.3-a-b+01'), [v.major(), v.minor(), v.patch()] == [1, 2, 3])",
      "semver('v01.02', true) == semver('1.2.0') && isSemver('1', true)",
  });
  expectFalse({
      "['', '1.2', 'v1.2.3', '01.2.3', '1.2.3.4', '1.2.x', ' 1.2.3'].exists(v, isSemver(v))",
      "['1.2.3-', '1.2.3-01', '1.2.3-a..b', '1.2.3+', '1.2.3+a_b'].exists(v, isSemver(v))",
      "isSemver('1.2-rc', true) || isSemver('v1.2.3', false)",
  });
  expectCompileErrors({
      {"semver('1.0.0') < semver('2.0.0')", "use compareTo()"},
  });
  expectRunTimeErrors({
      {"semver('1.2').major() == 1", "expected a semantic version"},
      {"device.attributes['gpu.nvidia.com'].driverVersion == '550.54.15'",
       "no such overload: semver == string"},
  });
}

}  // namespace
}  // namespace gpuscale::test
