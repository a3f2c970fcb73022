#include "daemon/daemon.h"

#include <array>

#include <fmt/format.h>
#include <unistd.h>

#include "base/error.h"
#include "base/log.h"
#include "base/text.h"
#include "daemon/group_file.h"
#include "daemon/http_server.h"
#include "daemon/term.h"
#include "kwok/api/api_cluster.h"
#include "kwok/cluster/memory_cluster.h"
#include "kwok/cluster/write_lanes.h"
#include "kwok/leader_election.h"
#include "kwok/metrics/dcgm_format.h"

namespace gpuscale::daemon {
namespace {

using kwok::Status;

constexpr const char* kNotLeading = "this replica of gpuscale is not the leader";

/// A container that is restarted has the same host name and process id as before.
std::string candidateName(Time now) {
  std::array<char, 256> host{};
  gethostname(host.data(), host.size() - 1);
  return fmt::format("{}_{}_{:x}", host.data(), getpid(), now.time_since_epoch().count());
}

/// What lasts as long as the process: the ports, the connection to the cluster, and the election.
class Daemon {
 public:
  Daemon(Options options, Warnings& warnings)
      : options_(std::move(options)),
        warnings_(&warnings),
        cluster_(connect()),
        lanes_(clock_, *cluster_, [this] { return !election_ || election_->leads(); }),
        giveUpResigning_(clock_, [this] { clock_.stop(); }) {
    if (options_.groupFile) {
      groupFile_.emplace(clock_, *options_.groupFile, std::bind_front(&Daemon::onEdit, this),
                         [this](const std::string& problem) {
                           edited_.reset();
                           if (term_) term_->cloud().offer(std::nullopt);
                           onReload(problem);
                         });
    }
    if (options_.metricsListen) {
      pages_.emplace(clock_, *options_.metricsListen,
                     HttpServer::Handlers{{"/metrics", [this] { return metrics(); }},
                                          {"/healthz", [] { return Page::text(200, "ok\n"); }},
                                          {"/readyz", [this] { return readiness(); }}});
      log::info(fmt::format("metrics are at http://{}/metrics", pages_->address()));
    }
    if (options_.expander) {
      expander_.emplace(options_.groups, *options_.expander, log::info);
      log::info("the expander is at " + expander_->address());
    }
    // It comes last, as it can't be destroyed without stop().
    server_ = std::make_unique<provider::Server>(
        clock_, provider::ServerOptions{options_.listen, options_.tls,
                                        std::bind_front(&Telemetry::onRpc, &telemetry_)});
  }

  /// Returns why it could not start, if it could not.
  Status run() {
    clock_.onTerminationSignal([this] { stop(); });
    if (options_.leaderLease) {
      const kwok::ElectionOptions terms{
          {options_.provider.ns, "gpuscale"}, candidateName(clock_.now()), *options_.leaderLease};
      election_.emplace(clock_, *cluster_, terms, std::bind_front(&Daemon::onElection, this));
      server_->refuse(kNotLeading);
      log::info(fmt::format("waiting on {}, for the Lease {}", server_->address(),
                            terms.lease.toString()));
    } else {
      lead();
    }
    clock_.run();
    return failure_;
  }

 private:
  provider::Provider* provider() { return term_ ? term_->cloud().provider() : nullptr; }

  std::unique_ptr<kwok::Cluster> connect() {
    if (!options_.api) return std::make_unique<kwok::MemoryCluster>(clock_);
    // What pods ask for matters only to the loop.
    return kwok::connectToApiServer(clock_, *options_.api, options_.autoscale ? warnings_ : nullptr,
                                    std::bind_front(&Telemetry::onApiCall, &telemetry_));
  }

  void lead() {
    term_.emplace(clock_, lanes_.cluster(), *server_, options_, telemetry_, *warnings_, edited_,
                  Cloud::Hooks{std::bind_front(&Daemon::onStart, this),
                               std::bind_front(&Daemon::onReload, this)});
  }

  void onElection(bool leads) {
    if (isStopping_) return;
    if (leads) {
      log::info("leading");
      server_->refuse("gpuscale is still reading the cluster");
      return lead();
    }
    log::warning("no longer leading, as the Lease could not be renewed");
    server_->refuse(kNotLeading);
    term_.reset();
  }

  void onStart(const Status& status) {
    if (status.ok()) {
      log::info(fmt::format(
          "serving {} on {}, for {}", counted(std::ssize(options_.groups.groups), "node group"),
          server_->address(), options_.api ? options_.api->server : "a cluster in memory"));
    } else if (election_ && status.code != Status::Code::kDenied &&
               status.code != Status::Code::kInvalid) {
      // It has won an election, so the cluster is there.
      log::warning("cannot use the cluster, and will try again: " + status.message);
    } else {
      failure_ = status;
      stop();
    }
  }

  void onEdit(provider::NodeGroups groups) {
    Warnings warnings(log::warning);
    warnOfGroups(groups, options_, warnings);
    // One that does not lead can't tell which groups have nodes, so it keeps the edit for its term.
    edited_ = std::move(groups);
    if (term_) return term_->cloud().offer(edited_);
    if (expander_) expander_->setGroups(*edited_);
    log::info("the edited node groups are kept for when this replica leads");
  }

  void onReload(const std::string& problem) {
    telemetry_.onReload(problem.empty());
    if (!problem.empty()) return log::warning("the old node groups stay in force: " + problem);
    if (term_ && !term_->cloud().hasOffer()) edited_.reset();
    if (expander_) expander_->setGroups(options_.groups);
    log::info("reloaded " + counted(std::ssize(options_.groups.groups), "node group"));
  }

  Page metrics() {
    return {.contentType = "text/plain; version=0.0.4; charset=utf-8",
            .write = [own = telemetry_.read(provider(), term_.has_value(), clock_.now()),
                      cards = term_ ? term_->readCards()
                                    : std::vector<kwok::Reading>()](std::ostream& out) {
              own(out);
              kwok::writeDcgmMetrics(cards, out);
            }};
  }

  Page readiness() {
    if (isStopping_) return Page::text(503, "stopping\n");
    if (!term_) return Page::text(503, "not the leader\n");
    return term_->cloud().isReady() ? Page::text(200, "ok\n")
                                    : Page::text(503, "reading the cluster\n");
  }

  /// Resizes that are under way get their answer. The Lease is freed only once nothing more writes.
  void stop() {
    if (std::exchange(isStopping_, true)) return;
    groupFile_.reset();
    if (term_) term_->cloud().freeze();
    server_->pause([this] {
      server_->stop([this] {
        if (!election_) return clock_.stop();
        giveUpResigning_.runBy(clock_.now() + std::chrono::seconds(2));
        election_->resign([this](const Status& /*status*/) { clock_.stop(); });
      });
      term_.reset();
    });
  }

  Options options_;
  Warnings* warnings_;
  kwok::RealClock clock_;
  Telemetry telemetry_;
  std::unique_ptr<kwok::Cluster> cluster_;
  std::optional<kwok::LeaderElection> election_;
  kwok::WriteLanes lanes_;
  std::optional<GroupFile> groupFile_;
  std::optional<provider::NodeGroups> edited_;  // Until they are in force.
  std::optional<HttpServer> pages_;
  std::optional<autoscaler::ExpanderServer> expander_;
  std::unique_ptr<provider::Server> server_;
  std::optional<Term> term_;
  bool isStopping_ = false;
  Status failure_;
  kwok::Timer giveUpResigning_;
};

}  // namespace

void serve(Options options, Warnings& warnings) {
  check(options, warnings);
  // In a cluster, a ConfigMap of any other namespace must not steer purchases.
  if (options.autoscale && !options.autoscale->configNamespace)
    options.autoscale->configNamespace = autoscaler::kDefaultConfigNamespace;
  const Status failure = Daemon(std::move(options), warnings).run();
  if (!failure.ok()) throw SystemError("cannot use the cluster: " + failure.message);
  log::info("stopped; the nodes stay");
}

}  // namespace gpuscale::daemon
