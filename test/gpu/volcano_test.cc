#include "gpu/volcano.h"

#include "test/support/inputs.h"
#include "test/support/manifests.h"

namespace gpuscale::test {
namespace {

using gpu::SharedCard;

constexpr const char* kFourCards = "volcano.sh/gpu-number: 4, volcano.sh/gpu-memory: 23";
constexpr const char* kTwoVgpuCards =
    "volcano.sh/node-vgpu-register: "
    "'A,10,1000,NVIDIA-Tesla T4,true,hami-core:B,4,2000,NVIDIA-L4,false,hami-core:'";

gpu::SharedCards cardsOf(const std::string& capacity, const std::string& annotations = "") {
  const std::string yaml = node("n", capacity, {.metadata = "annotations: {" + annotations + "}"});
  return gpu::sharedCardsOf(*parse<kube::Node>(yaml)).value_or(gpu::SharedCards());
}

gpu::CardAsk askOf(const std::string& limits, const std::string& annotations = "") {
  const kube::PodPtr asking =
      parse<kube::Pod>(pod("p", limits, {.metadata = "annotations: {" + annotations + "}"}));
  return gpu::cardAskOf(*asking->spec, asking->meta.annotations).value_or(gpu::CardAsk());
}

TEST(SharedCards, GpuMemoryIsATotalThatIsSplitEvenlyAndRoundedDown) {
  const gpu::SharedCards shared = cardsOf(kFourCards, "volcano.sh/gpu-unhealthy-ids: '1,9'");
  ASSERT_THAT(shared.cards, SizeIs(4));
  EXPECT_FALSE(shared.isVgpu);
  EXPECT_EQ(shared.cards[0].memory, 5);
  EXPECT_GT(shared.cards[0].slots, 0);
  EXPECT_EQ(shared.cards[1].slots, 0);
  EXPECT_THAT(cardsOf("volcano.sh/gpu-number: 4").cards, IsEmpty());
}

TEST(SharedCards, VgpusAreReadFromTheRegisterWhateverTheirHealth) {
  EXPECT_THAT(cardsOf("", kTwoVgpuCards).cards,
              ElementsAre(SharedCard{"A", "NVIDIA-Tesla T4", 10, 1000},
                          SharedCard{"B", "NVIDIA-L4", 4, 2000}));
  EXPECT_THAT(cardsOf("", "volcano.sh/node-vgpu-register: 'A,10:,,,:'").cards, IsEmpty());
}

TEST(SharedCards, ARegisterHasACardForEachHundredCoresOrTenSlots) {
  const auto registered = [](const std::string& capacity) {
    const std::string text =
        gpu::registerVgpus("n", parse<kube::Node>(node("n", capacity))->capacity, "X");
    return cardsOf("", "volcano.sh/node-vgpu-register: '" + text + "'").cards;
  };
  const std::string slots = "volcano.sh/vgpu-number: 40, volcano.sh/vgpu-memory: 800";
  EXPECT_THAT(registered(slots), SizeIs(4));
  const std::vector<SharedCard> cards = registered(slots + ", volcano.sh/vgpu-cores: 200");
  ASSERT_THAT(cards, SizeIs(2));
  EXPECT_EQ(cards[1].slots, 20);
  EXPECT_EQ(cards[1].memory, 400);
  EXPECT_NE(cards[0].uuid, cards[1].uuid);
  EXPECT_THAT(registered("cpu: 1"), IsEmpty());
}

TEST(CardAsk, AnyGpuMemoryMeansAPartOfOneCardAndANumberAloneWholeOnes) {
  const SharedCard card{.memory = 1000};
  const gpu::CardShare part =
      askOf("volcano.sh/gpu-number: 2, volcano.sh/gpu-memory: 3").shares.at(0);
  EXPECT_EQ(part.cards, 1);
  EXPECT_EQ(part.memoryOn(card), 3);
  const gpu::CardShare whole = askOf("volcano.sh/gpu-number: 2").shares.at(0);
  EXPECT_EQ(whole.cards, 2);
  EXPECT_EQ(whole.memoryOn(card), 1000);
  EXPECT_THAT(askOf(kOneGpu).shares, IsEmpty());
}

TEST(CardAsk, AVgpuTakesAllOfACardsMemoryUnlessItSaysHowMuch) {
  const auto memoryOf = [](const std::string& more) {
    return askOf("volcano.sh/vgpu-number: 1, " + more).shares.at(0).memoryOn({.memory = 1000});
  };
  EXPECT_EQ(memoryOf("volcano.sh/vgpu-cores: 10"), 1000);
  EXPECT_EQ(memoryOf("volcano.sh/vgpu-memory: 300"), 300);
  EXPECT_EQ(memoryOf("volcano.sh/vgpu-memory: 300, volcano.sh/vgpu-memory-percentage: 50"), 500);
  EXPECT_EQ(askOf("volcano.sh/vgpu-memory: 300").shares.at(0).cards, 1);
}

TEST(CardAsk, AnnotationsRuleCardsInAndOut) {
  const auto allowed = [](const std::string& annotations) {
    std::string uuids;
    for (const SharedCard& card : cardsOf("", kTwoVgpuCards).cards) {
      if (askOf("volcano.sh/vgpu-number: 1", annotations).allows(card)) uuids += card.uuid;
    }
    return uuids;
  };
  EXPECT_EQ(allowed(""), "AB");
  EXPECT_EQ(allowed("nvidia.com/use-gputype: 'a100,t4'"), "A");
  EXPECT_EQ(allowed("nvidia.com/nouse-gputype: TESLA"), "B");
  EXPECT_EQ(allowed("volcano.sh/vgpu-use-gpuuuid: B"), "B");
  EXPECT_EQ(allowed("volcano.sh/vgpu-nouse-gpuuuid: B"), "A");
}

TEST(RecordedCards, AreWrittenAsVolcanoWritesThemAndReadBack) {
  kube::StringMap notes;
  const gpu::SharedCards vgpus = cardsOf("", kTwoVgpuCards);
  recordCards(askOf("volcano.sh/vgpu-number: 2, volcano.sh/vgpu-cores: 5"), {1, 0}, vgpus, notes);
  EXPECT_EQ(notes.get("volcano.sh/vgpu-ids-new"), "B,NVIDIA,2000,5:A,NVIDIA,1000,5:;");
  EXPECT_THAT(recordedCards(notes, vgpus), ElementsAre(1, 0));

  const gpu::SharedCards plain = cardsOf(kFourCards);
  EXPECT_THAT(recordedCards(notes, plain), IsEmpty());
  recordCards(askOf("volcano.sh/gpu-number: 2"), {3, 1}, plain, notes);
  EXPECT_EQ(notes.get("volcano.sh/gpu-index"), "3,1");
  EXPECT_THAT(recordedCards({{"volcano.sh/gpu-index", "2,4,x"}}, plain), ElementsAre(2));
}

}  // namespace
}  // namespace gpuscale::test
