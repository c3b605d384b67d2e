// FlatBuffers through its builder, with structs where they fit. A load verifies the mapped file.
#include "peers.hpp"

#include <cstring>
#include <saves_generated.h>

namespace {

using flatbuffers::FlatBufferBuilder;

// The game's small structs have the layout of the schema's.
template <class Flat, class T> const Flat *as_flat(const T *values) {
    return reinterpret_cast<const Flat *>(values);
}

template <class T, class Vector> void copy_list(T *&list, uint32_t &count, const Vector *vector) {
    make_list(list, count, vector ? vector->size() : 0);
    if (vector && list) {
        std::memcpy(list, vector->Data(), count * sizeof(T));
    }
}

void encode(FlatBufferBuilder &builder, const CoinSave &save) {
    auto coins = builder.CreateVectorOfStructs(as_flat<flat::Coin>(save.coins), save.coin_count);
    builder.Finish(flat::CreateCoinSave(builder, save.player_x, save.player_y, save.score,
                                        save.play_time, coins));
}

void encode(FlatBufferBuilder &builder, const World &world) {
    std::vector<flatbuffers::Offset<flat::Entity>> entities(world.entity_count);
    for (size_t i = 0; i < entities.size(); i++) {
        const Entity &from = world.entities[i];
        auto name = builder.CreateString(from.name);
        auto items =
            from.item_count
                ? builder.CreateVectorOfStructs(as_flat<flat::Item>(from.items), from.item_count)
                : 0;
        entities[i] =
            flat::CreateEntity(builder, from.id, static_cast<uint8_t>(from.species), name,
                               as_flat<flat::Position>(from.pos), as_flat<flat::Rotation>(from.rot),
                               from.hp, from.max_hp, from.alive, from.flags, from.target, items);
    }
    builder.Finish(flat::CreateWorld(builder, builder.CreateVector(entities)));
}

void encode(FlatBufferBuilder &builder, const Tiles &map) {
    builder.Finish(
        flat::CreateTiles(builder, map.width, builder.CreateVector(map.tiles, map.tile_count)));
}

template <class Root> const Root &verified(std::string_view bytes) {
    flatbuffers::Verifier verifier(as_flat<uint8_t>(bytes.data()), bytes.size(), 64, UINT32_MAX);
    require(verifier.VerifyBuffer<Root>());
    return *flatbuffers::GetRoot<Root>(bytes.data());
}

void decode(std::string_view bytes, CoinSave &save) {
    const auto &from = verified<flat::CoinSave>(bytes);
    save = {from.player_x(), from.player_y(), from.play_time(), from.score(), nullptr, 0};
    copy_list(save.coins, save.coin_count, from.coins());
}

void decode(std::string_view bytes, World &world) {
    const auto &entities = *verified<flat::World>(bytes).entities();
    make_list(world.entities, world.entity_count, entities.size());
    Entity *to = world.entities;
    for (const flat::Entity *from : entities) {
        to->id = from->id();
        to->species = static_cast<Species>(from->species());
        set_text(to->name, from->name()->string_view());
        std::memcpy(to->pos, from->pos(), sizeof to->pos);
        std::memcpy(to->rot, from->rot(), sizeof to->rot);
        to->hp = from->hp();
        to->max_hp = from->max_hp();
        to->alive = from->alive();
        to->flags = from->flags();
        to->target = from->target();
        copy_list(to->items, to->item_count, from->items());
        to++;
    }
}

void decode(std::string_view bytes, Tiles &map) {
    const auto &from = verified<flat::Tiles>(bytes);
    map.width = from.width();
    copy_list(map.tiles, map.tile_count, from.tiles());
}

} // namespace

void run_flatbuffers(Job &job, const Slot &slot) {
    if (job.operation == LOAD) {
        Input input(slot);
        with_common_state(job, [&](auto &state) { decode(input.whole(), state); });
        return;
    }
    // Kept between saves, and large enough never to be copied as it grows.
    static FlatBufferBuilder builder(job.workload == WORKLOAD_coin ? 1024 : 16 << 20);
    builder.Clear();
    with_common_state(job, [](const auto &state) { encode(builder, state); });
    if (job.operation != STALL) {
        require(job.operation == SAVE);
        Output(slot).commit(builder.GetBufferPointer(), builder.GetSize());
    }
}
