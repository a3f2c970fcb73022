#include <grpcpp/security/credentials.h>

#include "base/document/text_file.h"
#include "daemon/options.h"
#include "test/daemon/served.h"
#include "test/support/certificate.h"

namespace gpuscale::test {
namespace {

class MutualTls : public testing::Test {
 protected:
  /// Whether a new connection is served that trusts `trusted` and shows `own`, if that is not null.
  bool isServed(const Certificate& trusted, const Certificate* own) {
    grpc::SslCredentialsOptions options{readTextFile(trusted.path())};
    if (own != nullptr)
      options = {options.pem_root_certs, readTextFile(own->key()), readTextFile(own->path())};
    return ProviderClient(daemon.address(), grpc::SslCredentials(options))
        .call(&Stub::Refresh)
        .empty();
  }

  static void replace(const std::string& file, const std::string& with) {
    std::filesystem::copy_file(with, file, std::filesystem::copy_options::overwrite_existing);
  }

  Certificate authority;
  Certificate server{&authority};
  Certificate caller{&authority};
  Certificate otherAuthority;
  Certificate stranger{&otherAuthority};
  Daemon daemon{server.withTls({}, authority)};
};

TEST_F(MutualTls, OnlyACallerThatTheAuthorityVouchesForGetsIn) {
  EXPECT_TRUE(isServed(authority, &caller));
  EXPECT_FALSE(isServed(authority, nullptr));
  EXPECT_FALSE(isServed(authority, &stranger));
  EXPECT_THAT(ProviderClient(daemon.address()).call(&Stub::Refresh), HasSubstr("error 14"));
  const std::vector<std::string> list = {"fault", "list", "--server", daemon.address()};
  EXPECT_EQ(gpuscale(caller.withTls(list, authority)).status, 0);
  EXPECT_EQ(gpuscale(stranger.withTls(list, authority)).status, 3);
  EXPECT_EQ(gpuscale(list).status, 3);
}

TEST_F(MutualTls, NewFilesCountOnceTheyFitTogether) {
  const Certificate renewed(&otherAuthority);
  replace(server.path(), renewed.path());
  EXPECT_TRUE(isServed(authority, &caller));
  EXPECT_THAT(daemon.log(), HasSubstr("the old certificates stay in use"));
  replace(server.key(), renewed.key());
  EXPECT_TRUE(isServed(otherAuthority, &caller));
  replace(authority.path(), otherAuthority.path());
  EXPECT_TRUE(isServed(otherAuthority, &stranger));
  EXPECT_FALSE(isServed(otherAuthority, &caller));
}

TEST_F(MutualTls, BadFilesAreNamedAndNeverQuoted) {
  using Files = std::array<std::string, 3>;
  const std::string secret = readTextFile(server.key()).substr(40, 20);
  for (const auto& [given, message] :
       {std::pair(Files{server.key(), server.key(), authority.path()},
                  "key.pem: expected a PEM certificate"),
        {{server.path(), caller.key(), authority.path()}, "is not the key of"},
        {{server.path(), server.key(), server.key()}, "key.pem: expected a PEM certificate"},
        {{server.path(), server.key(), ""}, "--tls-ca: expected"}}) {
    const Finished run = gpuscale({"serve", "--listen", "127.0.0.1:0", "--tls-cert", given[0],
                                   "--tls-key", given[1], "--tls-ca", given[2]});
    EXPECT_EQ(run.status, 2);
    EXPECT_THAT(run.errors, AllOf(HasSubstr(message), Not(HasSubstr(secret))));
  }
}

TEST(Options, AnAddressBeyondLoopbackNeedsTlsOrConsent) {
  const auto problemWith = [](const daemon::Options& options) {
    Warnings warnings;
    return errorOf([&] { check(options, warnings); });
  };
  EXPECT_THAT(problemWith({.listen = ":8086"}), HasSubstr("give --tls-cert"));
  EXPECT_EQ(problemWith({.listen = ":8086", .tls = {{"cert", "key", "ca"}}}), "no error");
  EXPECT_EQ(problemWith({.listen = ":8086", .insecure = true}), "no error");
  EXPECT_THAT(problemWith({.leaderLease = 15s}), HasSubstr("needs a cluster"));
  EXPECT_THAT(problemWith({.heartbeat = 0s}), HasSubstr("--heartbeat-interval: expected"));
}

}  // namespace
}  // namespace gpuscale::test
