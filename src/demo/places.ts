import { literal } from "../warehouse/sql.ts";
import { choices, roll } from "./chance.ts";

interface Place {
  readonly given: string;
  readonly family: string;
  readonly city: string;
}

const places: Readonly<Record<string, Place>> = {
  DE: {
    given: "Jan, Lena, Jürgen, Sophie, Felix, Hanna, Emre, Greta, Lukas, Mia, Tobias, Anke",
    family: "Weber, Müller, Schäfer, Becker, Yılmaz, Hoffmann, Krüger, Wolf, Neumann, Groß, Vogel, Brandt",
    city: "Köln, Berlin, München, Hamburg, Leipzig, Düsseldorf",
  },
  GB: {
    given: "Oliver, Amelia, Priya, Harry, Isla, Noah, Freya, Tariq, Grace, Owen, Megan, Callum",
    family: "Smith, O'Brien, Patel, Evans, Hughes, Clarke, Okafor, Walker, Reid, Lloyd-Jones, Shaw, Murray",
    city: "London, Leeds, Bristol, Glasgow, Cardiff, York",
  },
  EE: {
    given: "Liis, Kadri, Andres, Triin, Märt, Kaisa, Priit, Anu, Tõnu, Piret",
    family: "Saar, Sepp, Mägi, Kukk, Rebane, Ilves, Pärn, Koppel, Oja, Luik",
    city: "Tallinn, Tartu, Pärnu, Narva, Viljandi",
  },
  PT: {
    given: "Ana, João, Inês, Tiago, Beatriz, Rui, Marta, Gonçalo, Sofia, Nuno",
    family: "Costa, Silva, Santos, Pereira, Gonçalves, Sousa, Araújo, Lopes, Rocha, Pinto",
    city: "Porto, Lisboa, Braga, Coimbra, Évora",
  },
  FR: {
    given: "Chloé, Hugo, Léa, Louis, Manon, Karim, Zoé, Étienne, Camille, Théo",
    family: "Martin, Dubois, Lefèvre, Moreau, Benali, Girard, Roux, Mercier, Faure, Chevalier",
    city: "Paris, Lyon, Nantes, Lille, Orléans",
  },
  JP: {
    given: "陽菜, 蓮, さくら, 大輝, 美咲, 翔太, 結衣, 健",
    family: "佐藤, 鈴木, 高橋, 田中, 伊藤, 渡辺, 山本, 中村",
    city: "東京, 大阪, 京都, 札幌, 福岡",
  },
};

const countries = "DE, DE, DE, DE, GB, GB, GB, FR, FR, FR, PT, PT, EE, EE, JP";

export function countryOf(who: string): string {
  return `practice.pick(${choices(countries)}, ${roll(who, "country")})`;
}

/** For each part of a place, such as `city`, a function that picks one in a country. */
export const placesSql = (["given", "family", "city"] as const)
  .map((part) => {
    const cases = Object.entries(places).map(([code, place]) => `WHEN ${literal(code)} THEN ${choices(place[part])}`);
    return `CREATE FUNCTION practice.${part}(country text, roll float8) RETURNS text IMMUTABLE
      RETURN practice.pick(CASE country ${cases.join(" ")} END, roll);`;
  })
  .join("\n");
