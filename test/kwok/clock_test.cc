#include "kwok/clock/real_clock.h"
#include "kwok/clock/virtual_clock.h"
#include "kwok/cluster/reconciler.h"
#include "test/support/inputs.h"

namespace gpuscale::test {
namespace {

using kwok::Turn;

TEST(VirtualClock, RunsPostedTasksThenTimersByTimeAndTurn) {
  kwok::VirtualClock clock;
  std::string order;
  const Time later = clock.now() + 1000h;
  clock.schedule(later, Turn::kLast, [&] { order += 'd'; });
  clock.schedule(later, Turn::kFirst, [&] {
    order += 'b';
    clock.post([&] { order += 'c'; });
  });
  clock.post([&] { order += 'a'; });
  kwok::Timer(clock, [&] { order += '!'; }).runBy(later + 1h);
  while (clock.step()) {
  }
  EXPECT_EQ(order, "abcd");
  EXPECT_EQ(clock.now(), later);
}

TEST(RealClock, AnEarlierTimerOvertakesALaterOne) {
  kwok::RealClock clock;
  bool lateRan = false;
  const Time due = clock.now() + 5ms;
  clock.schedule(clock.now() + kLongestDuration, Turn::kFirst, [&] { lateRan = true; });
  clock.schedule(due, Turn::kFirst, [&] { clock.stop(); });
  clock.run();
  EXPECT_GE(clock.now(), due);
  EXPECT_FALSE(lateRan);
}

TEST(Reconciler, BoundsItsStepsAndNeverOverlapsThoseOfOneKey) {
  kwok::VirtualClock clock;
  std::multimap<int, kwok::Done> running;
  kwok::Reconciler<int> reconciler(
      clock, "test", [&](int key, kwok::Done done) { running.emplace(key, std::move(done)); });
  for (int key = 0; key < 100; ++key) reconciler.mark(key);
  clock.runFor(1s);
  reconciler.mark(0);
  clock.runFor(1s);
  EXPECT_THAT(running, SizeIs(16));
  EXPECT_EQ(running.count(0), 1);

  int steps = 0;
  for (; !running.empty(); ++steps) {
    running.extract(running.begin()).mapped()({});
    clock.runFor(1s);
  }
  EXPECT_EQ(steps, 101);
}

TEST(Reconciler, RetriesEverMoreSlowly) {
  kwok::VirtualClock clock;
  std::vector<Duration> tries;
  kwok::Reconciler<int> reconciler(clock, "test", [&](int /*key*/, const kwok::Done& done) {
    tries.push_back(clock.now() - kwok::VirtualClock::kStart);
    done({tries.size() < 4 ? kwok::Status::Code::kConflict : kwok::Status::Code::kOk});
  });
  reconciler.mark(0);
  clock.runFor(1h);
  EXPECT_THAT(tries, ElementsAre(0ms, 100ms, 300ms, 700ms));
}

}  // namespace
}  // namespace gpuscale::test
