#include "exec/rota.h"

/* Heavy jobs never take these, however many pools have one. */
#define LAST_SEATS 4

/* The seats that other jobs have. */
typedef struct {
    guint all;
    guint heavy;
    guint of_pool;
    guint heavy_of_pool;
    guint of_user;
    guint light_of_user;
} Taken;

static Taken count_taken(const Rota *rota, const Ticket *ticket)
{
    Taken taken = {0};
    for (const GList *link = rota->seated.head; !ticket->admitted && link; link = link->next) {
        const Ticket *other = link->data;
        if (other == ticket || other->admitted)
            continue;
        bool same_pool = other->pool == ticket->pool;
        bool same_user = same_pool && other->user == ticket->user;
        taken.all++;
        taken.heavy += other->heavy;
        taken.of_pool += same_pool;
        taken.heavy_of_pool += same_pool && other->heavy;
        taken.of_user += same_user;
        taken.light_of_user += same_user && !other->heavy;
    }
    return taken;
}

static bool has_room(const Rota *rota, const Ticket *ticket, Taken taken)
{
    if (ticket->admitted)
        return true;
    if (ticket->heavy)
        return taken.all + LAST_SEATS < rota->seats &&
               (!taken.heavy_of_pool || taken.heavy_of_pool + taken.heavy < rota->heavy_seats);
    if (!taken.of_user)
        return taken.all + (taken.of_pool ? 1 : 0) < rota->seats;
    return taken.light_of_user < rota->heavy_seats / 2 && taken.of_pool + taken.all < rota->seats;
}

bool rota_admits(const Rota *rota, const Ticket *ticket)
{
    return has_room(rota, ticket, count_taken(rota, ticket));
}

Ticket *rota_next(const Rota *rota, bool last_warm)
{
    Ticket *best = NULL;
    guint best_rank = G_MAXUINT;
    for (const GList *link = rota->waiting.head; link && best_rank; link = link->next) {
        Ticket *ticket = link->data;
        Taken taken = count_taken(rota, ticket);
        guint rank =
            taken.of_pool + taken.of_user + (ticket->heavy && !ticket->admitted) + ticket->yields;
        if (rank < best_rank && !(rank && last_warm) && has_room(rota, ticket, taken)) {
            best = ticket;
            best_rank = rank;
        }
    }
    return best;
}

/* One job's seat may be what bars the next, so they count as one. */
guint rota_wanted(const Rota *rota)
{
    guint admitted = 0;
    bool finds_seat = false;
    for (const GList *link = rota->waiting.head; link; link = link->next) {
        const Ticket *ticket = link->data;
        admitted += ticket->admitted;
        finds_seat = finds_seat || (!ticket->admitted && rota_admits(rota, ticket));
    }
    return admitted + finds_seat;
}
