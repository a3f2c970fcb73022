#include "provider/grpc/fault_service.h"

#include "base/document/reader.h"
#include "base/document/writer.h"
#include "base/error.h"
#include "proto/faults.grpc.pb.h"

namespace gpuscale::provider {
namespace {

using kwok::Done;

/// A handler that answers an InputError from `act` with a status.
Dispatcher::Handler catchingBadInput(Dispatcher::Handler act) {
  return [act = std::move(act)](Provider& provider, const Done& done) {
    try {
      act(provider, done);
    } catch (const InputError& error) {
      done({kwok::Status::Code::kInvalid, error.what()});
    }
  };
}

Pool& poolNamed(Provider& provider, const std::string& name) {
  return *provider.find(provider.groups().named(name).name);
}

const char* stateOf(const ArmedFault& armed, Time now) {
  if (armed.source == ArmedFault::Source::kCleared) return "cleared";
  if (now < armed.start()) return "waiting";
  return armed.isOn(now) ? "on" : "over";
}

void listFaults(const Pool& pool, Time now, v1::ListFaultsResponse& response) {
  for (const ArmedFault& armed : pool.faults().schedule()) {
    v1::ListFaultsResponse::Entry& entry = *response.add_faults();
    entry.set_group(pool.group().name);
    entry.set_fault(toCompactJson(encodeFault(armed.fault)));
    entry.set_source(armed.source == ArmedFault::Source::kCommand ? "command" : "file");
    entry.set_state(stateOf(armed, now));
    entry.set_start(formatTimestamp(armed.start()));
    if (armed.end() != Time::max()) entry.set_end(formatTimestamp(armed.end()));
  }
}

class FaultService final : public v1::Faults::CallbackService {
 public:
  using Context = Dispatcher::Context;
  using Reactor = Dispatcher::Reactor;

  FaultService(Dispatcher& dispatcher, const kwok::Clock& clock)
      : calls_(&dispatcher), clock_(&clock) {}

  Reactor* Add(Context* context, const v1::AddFaultRequest* request,
               v1::AddFaultResponse* /*response*/) override {
    return calls_->run(
        context, "AddFault", catchingBadInput([request](Provider& provider, const Done& done) {
          // The loop must not spend its time on a document that no fault needs.
          if (request->fault().size() > 4096)
            throw InputError("expected a fault of at most 4096 bytes");
          const Document fault = readDocument(request->fault(), {"the fault"});
          poolNamed(provider, request->group()).faults().add(decodeFault(Field(fault)), done);
        }));
  }

  Reactor* Clear(Context* context, const v1::ClearFaultRequest* request,
                 v1::ClearFaultResponse* /*response*/) override {
    return calls_->run(
        context, "ClearFault", catchingBadInput([request](Provider& provider, const Done& done) {
          const Document kind{"the kind", request->kind()};
          poolNamed(provider, request->group()).faults().clear(decodeFaultKind(Field(kind)), done);
        }));
  }

  Reactor* List(Context* context, const v1::ListFaultsRequest* request,
                v1::ListFaultsResponse* response) override {
    return calls_->run(
        context, "ListFaults",
        catchingBadInput([this, request, response](Provider& provider, const Done& done) {
          const Pool* only =
              request->group().empty() ? nullptr : &poolNamed(provider, request->group());
          for (const Pool& pool : provider.pools()) {
            if (only == nullptr || only == &pool) listFaults(pool, clock_->now(), *response);
          }
          done({});
        }));
  }

 private:
  Dispatcher* calls_;
  const kwok::Clock* clock_;
};

}  // namespace

std::shared_ptr<grpc::Service> makeFaultService(Dispatcher& dispatcher, const kwok::Clock& clock) {
  return std::make_shared<FaultService>(dispatcher, clock);
}

}  // namespace gpuscale::provider
