// protobuf-c, with an arena for its messages, which point into the state where they can.
#include "peers.hpp"

#include <memory_resource>
#include <saves.pb-c.h>

namespace {

using Arena = std::pmr::monotonic_buffer_resource;

template <class T> T *make(Arena &arena, size_t count) {
    return static_cast<T *>(arena.allocate(count * sizeof(T) + 1, alignof(T)));
}

// A repeated field of messages, each made by `convert`.
template <class T, class Convert>
auto repeat(Arena &arena, T *values, size_t count, Convert convert) {
    using Message = decltype(convert(*values));
    auto *messages = make<Message>(arena, count);
    auto **pointers = make<Message *>(arena, count);
    for (size_t i = 0; i < count; i++) {
        messages[i] = convert(values[i]);
        pointers[i] = &messages[i];
    }
    return pointers;
}

#define BASE(name) PROTOBUF_C_MESSAGE_INIT(&proto__##name##__descriptor)

Proto__CoinSave encode(Arena &arena, CoinSave &save) {
    auto **coins = repeat(arena, save.coins, save.coin_count, [](const Coin &coin) {
        return Proto__Coin{BASE(coin), coin.x, coin.y};
    });
    return {BASE(coin_save), save.player_x,   save.player_y, save.score,
            save.play_time,  save.coin_count, coins};
}

Proto__World encode(Arena &arena, World &world) {
    auto **entities = repeat(arena, world.entities, world.entity_count, [&](Entity &from) {
        auto **items = repeat(arena, from.items, from.item_count, [](const Item &item) {
            return Proto__Item{BASE(item), item.item, item.count, item.durability};
        });
        return Proto__Entity{BASE(entity), from.id,    from.species, from.name,       3,
                             from.pos,     4,          from.rot,     from.hp,         from.max_hp,
                             from.alive,   from.flags, from.target,  from.item_count, items};
    });
    return {BASE(world), world.entity_count, entities};
}

Proto__Tiles encode(Arena &arena, Tiles &map) {
    auto *tiles = make<uint32_t>(arena, map.tile_count);
    std::copy_n(map.tiles, map.tile_count, tiles);
    return {BASE(tiles), map.width, map.tile_count, tiles};
}

template <class Unpack> const auto &unpacked(Unpack unpack, Arena &arena, std::string_view bytes) {
    ProtobufCAllocator allocator{
        [](void *user, size_t size) { return static_cast<Arena *>(user)->allocate(size + 1, 8); },
        [](void *, void *) {}, &arena};
    auto *message =
        unpack(&allocator, bytes.size(), reinterpret_cast<const uint8_t *>(bytes.data()));
    require(message != nullptr);
    return *message;
}

void decode(Arena &arena, std::string_view bytes, CoinSave &save) {
    const auto &from = unpacked(proto__coin_save__unpack, arena, bytes);
    save = {from.player_x, from.player_y, from.play_time, from.score, nullptr, 0};
    make_list(save.coins, save.coin_count, from.n_coins);
    std::transform(from.coins, from.coins + from.n_coins, save.coins, [](const Proto__Coin *coin) {
        return Coin{coin->x, coin->y};
    });
}

Entity decode_entity(const Proto__Entity *from) {
    Entity to{from->id,
              static_cast<Species>(from->species),
              "",
              {},
              {},
              from->hp,
              from->max_hp,
              from->alive != 0,
              false,
              false,
              from->flags,
              from->target,
              0,
              nullptr};
    require(from->n_pos == 3 && from->n_rot == 4);
    set_text(to.name, from->name);
    std::copy_n(from->pos, 3, to.pos);
    std::copy_n(from->rot, 4, to.rot);
    make_list(to.items, to.item_count, from->n_items);
    std::transform(from->items, from->items + from->n_items, to.items, [](const Proto__Item *item) {
        return Item{static_cast<uint16_t>(item->item), static_cast<uint16_t>(item->count),
                    item->durability};
    });
    return to;
}

void decode(Arena &arena, std::string_view bytes, World &world) {
    const auto &from = unpacked(proto__world__unpack, arena, bytes);
    make_list(world.entities, world.entity_count, from.n_entities);
    std::transform(from.entities, from.entities + from.n_entities, world.entities, decode_entity);
}

void decode(Arena &arena, std::string_view bytes, Tiles &map) {
    const auto &from = unpacked(proto__tiles__unpack, arena, bytes);
    map.width = from.width;
    make_list(map.tiles, map.tile_count, from.n_tiles);
    std::copy_n(from.tiles, from.n_tiles, map.tiles);
}

} // namespace

void run_protobuf(Job &job, const Slot &slot) {
    Arena arena;
    with_common_state(job, [&](auto &state) {
        if (job.operation == LOAD) {
            decode(arena, Input(slot).whole(), state);
        } else {
            require(job.operation == SAVE);
            auto message = encode(arena, state);
            auto *bytes = make<uint8_t>(arena, protobuf_c_message_get_packed_size(&message.base));
            Output(slot).commit(bytes, protobuf_c_message_pack(&message.base, bytes));
        }
    });
}
