// What each peer offers. Each gives up on a workload or an operation that it does not have.
#ifndef BENCH_PEERS_HPP
#define BENCH_PEERS_HPP

#include "../job.h"
#include "files.hpp"

#include <algorithm>

void run_cereal(Job &job, const Slot &slot);
void run_flatbuffers(Job &job, const Slot &slot);
void run_jansson(Job &job, const Slot &slot);
void run_protobuf(Job &job, const Slot &slot);
void run_rapidjson(Job &job, const Slot &slot);
void run_simdjson(Job &job, const Slot &slot);

// simdjson only reads. It gets the easiest file: no spaces, and floats at their shortest.
void save_shortest_json(Job &job, const Slot &slot);

inline void require(bool condition) {
    if (!condition) {
        give_up("a peer refused the file, the workload or the operation");
    }
}

// The three workloads that every peer has.
template <class Use> void with_common_state(Job &job, Use &&use) {
    if (job.workload == WORKLOAD_coin) {
        use(job.state.coin);
    } else if (job.workload == WORKLOAD_world) {
        use(job.state.world);
    } else {
        require(job.workload == WORKLOAD_tiles);
        use(job.state.tiles);
    }
}

template <class T> void make_list(T *&list, uint32_t &count, size_t length) {
    list = static_cast<T *>(allocate(length, sizeof(T)));
    count = static_cast<uint32_t>(length);
}

template <size_t N> void set_text(char (&to)[N], std::string_view text) {
    require(text.size() < N);
    *std::copy(text.begin(), text.end(), to) = '\0';
}

inline void set_text(char *&to, std::string_view text) {
    to = copy_text(text.data(), text.size());
}

#endif
