/* Random changes to a plan, each small enough that the schedule stays recognisable. */
#pragma once

#include "explorer/dice.h"
#include "explorer/plan.h"

/* Moves, adds or removes one preemption, moves or drops one turn, or redirects one notify. */
void plan_vary(struct plan *plan, struct dice *dice);

/* Makes the turn end after about as many steps as it took, instead of at its place. */
void plan_vary_length(struct turn *turn, struct dice *dice);
