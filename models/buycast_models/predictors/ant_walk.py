import numpy as np

from buycast_models.artifact import stored
from buycast_models.compiled import kernel
from buycast_models.features.next_action.actions import CART, FAVORITE, LEAVE, MOVE, PURCHASE, VIEW
from buycast_models.features.next_action.columns import CLASSES, INTENSITY, STAYING

SETTINGS = 11


@stored("ant_walk")
class AntWalk:
    """The agent simulation, as the exact shares of endlessly many ants who each take one step.

    An ant leaves, stays on its item or follows a link. Where it ends up, it browses, favorites, adds to the
    cart or buys, by the thresholds that the intensity of its intent passes after logistic noise.

    `settings` holds three log-odds: of leaving, of staying without pheromone, and of heeding the pheromone.
    Then, for the same item and for the next: the intensity's weight, the lowest threshold, and the logs of
    the two distances between thresholds.
    """

    settings: np.ndarray

    def margin(self, x: np.ndarray) -> np.ndarray:
        return _walk(x, self.settings)


@kernel
def _chance(log_odds: float) -> float:
    return 1 / (1 + np.exp(-log_odds))


@kernel
def _walk(x: np.ndarray, settings: np.ndarray) -> np.ndarray:
    shares = np.full((len(x), CLASSES), 1e-12)
    leaving, unguided, heeding = _chance(settings[0]), _chance(settings[1]), _chance(settings[2])
    for n in range(len(x)):
        guided = x[n, STAYING]
        staying = unguided if np.isnan(guided) else heeding * guided + (1 - heeding) * unguided
        shares[n, LEAVE] += leaving
        for moved in range(2):
            ants = (1 - leaving) * (1 - staying if moved else staying)
            own, intensity = settings[3 + 4 * moved :], x[n, INTENSITY + moved]
            excess = (0.0 if np.isnan(intensity) else own[0] * intensity) - own[1]
            favorite = _chance(excess)
            cart = _chance(excess - np.exp(own[2]))
            purchase = _chance(excess - np.exp(own[2]) - np.exp(own[3]))
            shares[n, MOVE if moved else VIEW] += ants * (1 - favorite)
            shares[n, FAVORITE] += ants * (favorite - cart)
            shares[n, CART] += ants * (cart - purchase)
            shares[n, PURCHASE] += ants * purchase
    return np.log(shares)
