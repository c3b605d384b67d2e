// The peers' side. A contender is a peer's name, with "+zstd" after it to compress its file.
#include "peers.hpp"

#include <map>

namespace {

// The floor under any save: a small file's write, sync, rename and sync.
void run_bare(Job &job, const Slot &slot) {
    static const char bytes[512] = {};
    require(job.operation == SAVE);
    Output(slot).commit(bytes, sizeof bytes);
}

Slot job_slot;
void (*run_peer)(Job &, const Slot &);

} // namespace

void prepare_job(Job *job) {
    const std::map<std::string_view, decltype(run_peer)> peers{
        {"bare", run_bare},        {"cereal", run_cereal},       {"flatbuffers", run_flatbuffers},
        {"jansson", run_jansson},  {"protobuf-c", run_protobuf}, {"rapidjson", run_rapidjson},
        {"simdjson", run_simdjson}};
    std::string_view contender = job->contender;
    size_t suffix = contender.find("+zstd");
    auto peer = peers.find(contender.substr(0, suffix));
    if (peer == peers.end()) {
        give_up("no such contender");
    }
    run_peer = peer->second;
    job_slot = {job->folder, std::string(job->folder) + "/slot.peer", suffix != contender.npos};
}

void run_job(Job *job) {
    run_peer(*job, job_slot);
}

void settle_job(Job *) {
}

void finish_job(Job *) {
}
